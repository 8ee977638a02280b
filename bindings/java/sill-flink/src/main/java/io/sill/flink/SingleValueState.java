package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Input;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.function.BiFunctionWithException;

import java.io.IOException;
import java.util.Collection;

/** A state with one value for each key and namespace. */
abstract class SingleValueState<K, N, V> extends SillState<K, N, V> {
    private final InputView in = new InputView();

    SingleValueState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    /** The bytes of the value, or null if there is none. */
    final InputView find() {
        return switch (selectToRead()) {
            case NOWHERE -> null;
            case PAGE -> table.drain.value();
            case STORE -> {
                key.start(batch);
                yield batch.get(in) ? in : null;
            }
        };
    }

    public final V getInternal() throws IOException {
        InputView value = find();
        return value == null ? null : valueSerializer.deserialize(value);
    }

    public final void updateInternal(V value) throws IOException {
        if (value == null) {
            clear();
            return;
        }
        selectToWrite();
        key.start(batch);
        valueSerializer.serialize(value, batch.value());
        batch.put();
        afterWrite();
    }

    final void merge(
            N target, Collection<N> sources, BiFunctionWithException<V, V, V, Exception> merger)
            throws Exception {
        if (sources == null) {
            return;
        }
        V merged = null;
        for (N source : sources) {
            setCurrentNamespace(source);
            V value = source == null ? null : getInternal();
            if (value != null) {
                clear();
                merged = merged == null ? value : merger.apply(merged, value);
            }
        }
        setCurrentNamespace(target);
        if (merged != null) {
            V present = getInternal();
            updateInternal(present == null ? merged : merger.apply(present, merged));
        }
    }

    @Override
    final byte[] query(
            Batch<OutputView> safeBatch, Address address, TypeSerializer<V> safeSerializer) {
        Input value = new Input();
        address.start(safeBatch);
        return safeBatch.get(value) ? value.readRemaining() : null;
    }
}
