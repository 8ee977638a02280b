package io.sill.flink;

import io.sill.internal.NativeRange;
import io.sill.internal.Scan;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.util.FlinkRuntimeException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lists the keys that have state. The caller may clear or rewrite each key's state as it goes. */
final class KeyStreams<K> {
    private final TypeSerializer<K> keySerializer;

    KeyStreams(TypeSerializer<K> keySerializer) {
        this.keySerializer = keySerializer;
    }

    <N> Stream<Tuple2<K, N>> keysAndNamespaces(StateTable table) {
        Entries<N> entries = new Entries<>(table, NativeRange.ALL, new byte[0]);
        return streamOf(() -> entries.next() ? entries.current : null);
    }

    /** Each key once, though several tables have it. They all give their keys in the same order. */
    <N> Stream<K> keys(List<StateTable> tables, N namespace) {
        PriorityQueue<Entries<N>> queue = new PriorityQueue<>(Entries::compareKeys);
        List<Entries<N>> toAdvance = new ArrayList<>();
        for (StateTable table : tables) {
            byte[] suffix = serialize(table, namespace);
            NativeRange range =
                    NativeRange.ALL.atTime(table.layout.timeOf(suffix, 0, suffix.length));
            toAdvance.add(new Entries<>(table, range, suffix));
        }
        return streamOf(
                () -> {
                    toAdvance.stream().filter(Entries::next).forEach(queue::add);
                    toAdvance.clear();
                    Entries<N> least = queue.peek();
                    while (!queue.isEmpty() && queue.peek().compareKeys(least) == 0) {
                        toAdvance.add(queue.remove());
                    }
                    return least == null ? null : least.current.f0;
                });
    }

    private <N> byte[] serialize(StateTable table, N namespace) {
        TypeSerializer<N> serializer = table.<N, Object>stateMeta().getNamespaceSerializer();
        DataOutputSerializer out = new DataOutputSerializer(32);
        try {
            CompositeKeySerializationUtils.writeNameSpace(
                    namespace, serializer, out, hasLengths(serializer));
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot serialize a namespace", e);
        }
        return out.getCopyOfBuffer();
    }

    private boolean hasLengths(TypeSerializer<?> namespaceSerializer) {
        return CompositeKeySerializationUtils.isAmbiguousKeyPossible(
                keySerializer, namespaceSerializer);
    }

    private static <T> Stream<T> streamOf(Supplier<T> nextOrNull) {
        return Stream.iterate(nextOrNull.get(), Objects::nonNull, previous -> nextOrNull.get());
    }

    /** The keys and namespaces of one table, with a map counted once. */
    private final class Entries<N> {
        private final RowCursor cursor;
        private final TypeSerializer<N> namespaceSerializer;
        private final byte[] wantedNamespace;
        private final DataInputDeserializer in = new DataInputDeserializer();
        private Address address;
        private int keySize;
        private Tuple2<K, N> current;

        /** An empty {@code wantedNamespace} takes all. */
        Entries(StateTable table, NativeRange range, byte[] wantedNamespace) {
            this.cursor =
                    new RowCursor(table.settled(), new Scan(range, Scan.Option.ADDRESSES_ONLY));
            this.namespaceSerializer = table.<N, Object>stateMeta().getNamespaceSerializer();
            this.wantedNamespace = wantedNamespace;
        }

        boolean next() {
            while (cursor.next()) {
                Address previous = address;
                address = Address.of(cursor.rows, cursor.row);
                if (!address.isSameAs(previous) && readIfWanted(address.key())) {
                    return true;
                }
            }
            return false;
        }

        private boolean readIfWanted(byte[] bytes) {
            boolean hasLengths = hasLengths(namespaceSerializer);
            in.setBuffer(bytes);
            try {
                K key = CompositeKeySerializationUtils.readKey(keySerializer, in, hasLengths);
                keySize = in.getPosition();
                if (wantedNamespace.length > 0
                        && !Arrays.equals(
                                bytes,
                                keySize,
                                bytes.length,
                                wantedNamespace,
                                0,
                                wantedNamespace.length)) {
                    return false;
                }
                current =
                        Tuple2.of(
                                key,
                                CompositeKeySerializationUtils.readNamespace(
                                        namespaceSerializer, in, hasLengths));
                return true;
            } catch (IOException e) {
                throw new FlinkRuntimeException("Cannot deserialize a key", e);
            }
        }

        /** One key may have its length after it in one table and not in another. */
        int compareKeys(Entries<N> other) {
            int common = Math.min(keySize, other.keySize);
            return address.group() != other.address.group()
                    ? address.group() - other.address.group()
                    : Arrays.compareUnsigned(
                            address.key(), 0, common, other.address.key(), 0, common);
        }
    }
}
