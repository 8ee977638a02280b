package io.sill.flink;

import io.sill.Batch;
import io.sill.Input;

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

    /** Whether there is a value, which {@link #found} then gives. */
    final boolean find() {
        startEntry();
        return batch.get(in);
    }

    final V found() throws IOException {
        return valueSerializer.deserialize(in);
    }

    public final V getInternal() throws IOException {
        return find() ? found() : null;
    }

    public final void updateInternal(V value) throws IOException {
        if (value == null) {
            clear();
            return;
        }
        startEntry();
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
