package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.View;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A frozen store that Flink writes out as a canonical savepoint, on a thread of its own. */
final class Savepoint<K> implements FullSnapshotResources<K> {
    private final List<StateMetaInfoSnapshot> states;
    private final List<SavepointIterator.Source> sources = new ArrayList<>();
    private final View view;
    private final TypeSerializer<K> keySerializer;
    private final KeyGroupRange keyGroups;
    private final int groupCount;
    private final StreamCompressionDecorator compression;

    Savepoint(AbstractKeyedStateBackend<K> backend, Catalog catalog) {
        keySerializer = backend.getKeySerializer().duplicate();
        keyGroups = backend.getKeyGroupRange();
        groupCount = backend.getNumberOfKeyGroups();
        compression = backend.getKeyGroupCompressionDecorator();
        states = catalog.flushAndDescribe();
        view = catalog.store().view();
        try {
            for (StateTable table : catalog.tables()) {
                Batch<OutputView> batch = OutputView.newBatch(view.table(table.batch.table()));
                sources.add(new SavepointIterator.Source(batch, table.layout, filterOf(table)));
            }
        } catch (RuntimeException e) {
            view.close();
            throw e;
        }
    }

    /** The state's transformer, such as the one that drops expired entries, on canonical values. */
    private static StateSnapshotTransformer<byte[]> filterOf(StateTable table) {
        Optional<StateSnapshotTransformer<byte[]>> filter;
        if (table.isList()) {
            filter =
                    table.transforms
                            .createForDeserializedState()
                            .map(elements -> listFilter(table, elements));
        } else {
            filter =
                    table.transforms
                            .createForSerializedState()
                            .map(values -> table.isMap() ? mapFilter(values) : values);
        }
        return filter.orElse(value -> value);
    }

    private static <T> StateSnapshotTransformer<byte[]> listFilter(
            StateTable table, StateSnapshotTransformer<T> filter) {
        TypeSerializer<T> serializer = table.<T>elementSerializer().duplicate();
        ListDelimitedSerializer lists = new ListDelimitedSerializer();
        return value -> {
            try {
                List<T> kept =
                        lists.deserializeList(value, serializer).stream()
                                .map(filter::filterOrTransform)
                                .filter(Objects::nonNull)
                                .toList();
                return kept.isEmpty() ? null : lists.serializeList(kept, serializer);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    /** A map's value follows a byte that is 0 unless it is null. */
    private static StateSnapshotTransformer<byte[]> mapFilter(
            StateSnapshotTransformer<byte[]> filter) {
        return value -> {
            if (value[0] != 0) {
                return value;
            }
            byte[] kept = filter.filterOrTransform(Arrays.copyOfRange(value, 1, value.length));
            return kept == null ? null : ByteBuffer.allocate(1 + kept.length).put(1, kept).array();
        };
    }

    @Override
    public KeyValueStateIterator createKVStateIterator() throws IOException {
        SavepointIterator iterator = new SavepointIterator(sources, keyGroups, groupCount);
        iterator.next();
        return iterator;
    }

    @Override
    public List<StateMetaInfoSnapshot> getMetaInfoSnapshots() {
        return states;
    }

    @Override
    public KeyGroupRange getKeyGroupRange() {
        return keyGroups;
    }

    @Override
    public TypeSerializer<K> getKeySerializer() {
        return keySerializer;
    }

    @Override
    public StreamCompressionDecorator getStreamCompressionDecorator() {
        return compression;
    }

    @Override
    public void release() {
        view.close();
    }
}
