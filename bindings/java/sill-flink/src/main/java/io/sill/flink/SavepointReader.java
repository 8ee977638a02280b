package io.sill.flink;

import io.sill.internal.NativeTable;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroup;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.runtime.state.restore.ThrowingIterator;
import org.apache.flink.util.StateMigrationException;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Fills an empty store from canonical savepoints, whichever backend wrote them. */
final class SavepointReader<K> {
    private final KeyedStateBackendParameters<K> parameters;
    private final StateSerializerProvider<K> keySerializer;
    private final Catalog catalog;
    private final int groupBytes;
    private final DataInputDeserializer in = new DataInputDeserializer();

    SavepointReader(
            KeyedStateBackendParameters<K> parameters,
            StateSerializerProvider<K> keySerializer,
            Catalog catalog) {
        this.parameters = parameters;
        this.keySerializer = keySerializer;
        this.catalog = catalog;
        this.groupBytes =
                CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(
                        parameters.getNumberOfKeyGroups());
    }

    void read(List<KeyedStateHandle> handles) throws IOException, StateMigrationException {
        ClassLoader classLoader = parameters.getEnv().getUserCodeClassLoader().asClassLoader();
        try (ThrowingIterator<SavepointRestoreResult> savepoints =
                new FullSnapshotRestoreOperation<>(
                                parameters.getKeyGroupRange(), classLoader, handles, keySerializer)
                        .restore()) {
            while (savepoints.hasNext()) {
                read(savepoints.next());
            }
        }
        catalog.flush();
    }

    private void read(SavepointRestoreResult savepoint)
            throws IOException, StateMigrationException {
        try (ThrowingIterator<KeyGroup> groups = savepoint.getRestoredKeyGroups()) {
            List<StateTable> tables =
                    savepoint.getStateMetaInfoSnapshots().stream().map(catalog::restore).toList();
            while (groups.hasNext()) {
                if (parameters.getCancelStreamRegistry().isClosed()) {
                    throw new IOException("the restore was cancelled");
                }
                KeyGroup group = groups.next();
                try (ThrowingIterator<KeyGroupEntry> entries = group.getKeyGroupEntries()) {
                    while (entries.hasNext()) {
                        KeyGroupEntry entry = entries.next();
                        put(
                                tables.get(entry.getKvStateId()),
                                group.getKeyGroupId(),
                                entry.getKey(),
                                entry.getValue());
                    }
                }
            }
        }
    }

    private void put(StateTable table, int group, byte[] key, byte[] value) throws IOException {
        int keyEnd = table.isMap() ? findUserKey(table, key) : key.length;
        int keyStart = groupBytes + table.layout.timeBytes();
        long time = table.layout.timeOf(key, groupBytes, keyEnd);
        if (table.batch.table().kind() == NativeTable.Kind.LISTS
                && value.length > NativeTable.VALUE_SIZE_MAX / 16) {
            putLongList(
                    table,
                    new Address(group, time, Arrays.copyOfRange(key, keyStart, keyEnd)),
                    value);
            return;
        }
        table.batch.key(group, time).write(key, keyStart, keyEnd - keyStart);
        table.batch.field().write(key, keyEnd, key.length - keyEnd);
        table.batch.value().write(value);
        table.batch.put();
    }

    private int findUserKey(StateTable table, byte[] key) throws IOException {
        in.setBuffer(key, groupBytes, key.length - groupBytes);
        EntryKey.read(
                in,
                keySerializer.currentSchemaSerializer(),
                table.stateMeta().getNamespaceSerializer());
        return in.getPosition();
    }

    /** A list has no limit, but an item has, and only the serializer knows where elements end. */
    private <T> void putLongList(StateTable table, Address address, byte[] value)
            throws IOException {
        TypeSerializer<T> serializer = table.elementSerializer();
        in.setBuffer(value);
        while (in.available() > 0) {
            int start = in.getPosition();
            serializer.deserialize(in);
            address.start(table.batch);
            table.batch.value().write(value, start, in.getPosition() - start);
            table.batch.append();
            in.skipBytes(1);
        }
    }
}
