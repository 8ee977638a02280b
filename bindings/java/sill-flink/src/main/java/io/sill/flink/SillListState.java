package io.sill.flink;

import io.sill.internal.Batch;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.internal.InternalListState;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Adding to a list never reads it. */
final class SillListState<K, N, T> extends SillState<K, N, List<T>>
        implements InternalListState<K, N, T> {
    private static final String NO_NULLS = "A ListState cannot hold null.";

    private final ListItems lists = new ListItems(batch);
    private final Runnable entry = () -> key.start(batch);
    private TypeSerializer<T> elementSerializer;

    SillListState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    @Override
    void configure(StateDescriptor<?, List<T>> descriptor) {
        super.configure(descriptor);
        elementSerializer = table.elementSerializer();
    }

    @Override
    public Iterable<T> get() throws IOException {
        return getInternal();
    }

    @Override
    public List<T> getInternal() throws IOException {
        return switch (selectToRead()) {
            case NOWHERE -> null;
            case PAGE -> table.drain.list(elementSerializer);
            case STORE -> lists.read(entry, elementSerializer);
        };
    }

    @Override
    public void add(T element) throws IOException {
        Objects.requireNonNull(element, NO_NULLS);
        selectToWrite();
        lists.add(entry, element, elementSerializer);
        afterWrite();
    }

    @Override
    public void addAll(List<T> elements) throws IOException {
        write(elements, false);
    }

    @Override
    public void update(List<T> elements) throws IOException {
        write(elements, true);
    }

    @Override
    public void updateInternal(List<T> elements) throws IOException {
        write(elements, true);
    }

    private void write(List<T> elements, boolean replaces) throws IOException {
        for (T element : Objects.requireNonNull(elements, "The list of elements cannot be null.")) {
            Objects.requireNonNull(element, NO_NULLS);
        }
        selectToWrite();
        if (replaces) {
            lists.replace(entry, elements, elementSerializer);
        } else {
            lists.addAll(entry, elements, elementSerializer);
        }
        afterWrite();
    }

    @Override
    public void mergeNamespaces(N target, Collection<N> sources) {
        if (sources == null || sources.isEmpty()) {
            return;
        }
        table.drain.end();
        Address to = addressIn(target);
        for (N source : sources) {
            Address from = source == null ? to : addressIn(source);
            if (!from.isSameAs(to) && lists.copy(from, to)) {
                from.start(batch);
                batch.delete();
            }
        }
        afterWrite();
    }

    @Override
    byte[] query(
            Batch<OutputView> safeBatch, Address address, TypeSerializer<List<T>> safeSerializer)
            throws IOException {
        TypeSerializer<T> serializer = ((ListSerializer<T>) safeSerializer).getElementSerializer();
        List<T> elements =
                new ListItems(safeBatch).read(() -> address.start(safeBatch), serializer);
        return elements == null
                ? null
                : new ListDelimitedSerializer().serializeList(elements, serializer);
    }
}
