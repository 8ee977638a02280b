package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Rows;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.Preconditions;

import java.io.IOException;

/**
 * Builds Sill's key for a Flink key and namespace. It is their form in a canonical savepoint, less
 * the key group, so savepoints need no conversion. A key is serialized once for all its states.
 */
final class EntryKey<K> {
    private final TypeSerializer<K> keySerializer;
    private final boolean keyVaries;
    private final DataOutputSerializer out = new DataOutputSerializer(64);
    private int keySize = -1;
    private int group;
    private long time;

    EntryKey(TypeSerializer<K> keySerializer) {
        this.keySerializer = keySerializer;
        this.keyVaries = keySerializer.getLength() < 0;
    }

    void setKey(K key, int keyGroup) {
        keySize = -1;
        out.clear();
        try {
            keySerializer.serialize(key, out);
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot serialize a key", e);
        }
        keySize = out.length();
        group = keyGroup;
    }

    void setGroup(int keyGroup) {
        group = keyGroup;
    }

    <N> void setNamespace(N namespace, TypeSerializer<N> serializer, Layout layout) {
        Preconditions.checkState(keySize >= 0, "No key is set: keyed state needs a keyed context.");
        out.setPosition(keySize);
        try {
            boolean withLengths = keyVaries && serializer.getLength() < 0;
            if (withLengths) {
                CompositeKeySerializationUtils.writeVariableIntBytes(keySize, out);
            }
            CompositeKeySerializationUtils.writeNameSpace(namespace, serializer, out, withLengths);
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot serialize a namespace", e);
        }
        time = layout.timeOf(out.getSharedBuffer(), 0, out.length());
    }

    /** Starts an operation on this key. */
    void start(Batch<OutputView> batch) {
        batch.key(group, time).write(out.getSharedBuffer(), 0, out.length());
    }

    /** A copy that stays as it is. */
    Address address() {
        return new Address(group, time, out.getCopyOfBuffer());
    }

    int group() {
        return group;
    }

    long time() {
        return time;
    }

    /** In Sill's order, with a row of the same time. */
    int compareTo(Rows<InputView> rows, int row) {
        return group != rows.group(row)
                ? group - rows.group(row)
                : -rows.compareKey(row, out.getSharedBuffer(), 0, out.length());
    }

    /** Reads a key and a namespace back, and leaves {@code in} just after them. */
    static <K, N> Tuple2<K, N> read(
            DataInputDeserializer in,
            TypeSerializer<K> keySerializer,
            TypeSerializer<N> namespaceSerializer)
            throws IOException {
        boolean withLengths =
                CompositeKeySerializationUtils.isAmbiguousKeyPossible(
                        keySerializer, namespaceSerializer);
        K key = CompositeKeySerializationUtils.readKey(keySerializer, in, withLengths);
        return Tuple2.of(
                key,
                CompositeKeySerializationUtils.readNamespace(namespaceSerializer, in, withLengths));
    }
}
