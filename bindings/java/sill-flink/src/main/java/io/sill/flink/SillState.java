package io.sill.flink;

import io.sill.Batch;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.internal.InternalKvState;

import java.io.IOException;

/** What the five kinds of state share. Only {@link #getSerializedValue} is for other threads. */
abstract class SillState<K, N, V> implements InternalKvState<K, N, V> {
    final StateTable table;
    final Batch<OutputView> batch;
    private final SillKeyedStateBackend<K> backend;
    private final EntryKey<K> key;
    private final Thread owner = Thread.currentThread();
    private final Runnable entry = this::startEntry;
    private TypeSerializer<N> namespaceSerializer;
    private N namespace;
    private boolean isQueryable;
    private TtlSweeper sweeper;
    TypeSerializer<V> valueSerializer;

    SillState(SillKeyedStateBackend<K> backend, StateTable table) {
        this.backend = backend;
        this.table = table;
        this.batch = table.batch;
        this.key = backend.entryKey();
    }

    /** Takes up a descriptor: the first, or one that replaces it. */
    @SuppressWarnings("deprecation") // Queryable state is deprecated, but still works.
    void configure(StateDescriptor<?, V> descriptor) {
        RegisteredKeyValueStateBackendMetaInfo<N, V> meta = table.stateMeta();
        namespaceSerializer = meta.getNamespaceSerializer();
        valueSerializer = meta.getStateSerializer();
        isQueryable = descriptor.isQueryable();
    }

    /** Null for none. */
    final void setSweeper(TtlSweeper sweeper) {
        this.sweeper = sweeper;
    }

    /** Starts an operation on the current key and namespace. */
    final void startEntry() {
        key.setNamespace(namespace, namespaceSerializer);
        key.start(batch, table.layout);
    }

    final Runnable entry() {
        return entry;
    }

    final Address address() {
        return addressIn(namespace);
    }

    final Address addressIn(N otherNamespace) {
        key.setNamespace(otherNamespace, namespaceSerializer);
        return key.address(table.layout);
    }

    final void afterWrite() {
        if (isQueryable) {
            batch.flush();
        }
        if (sweeper != null) {
            sweeper.tick();
        }
    }

    @Override
    public void clear() {
        startEntry();
        batch.delete();
        afterWrite();
    }

    @Override
    public final void setCurrentNamespace(N namespace) {
        this.namespace = namespace;
    }

    @Override
    public final TypeSerializer<K> getKeySerializer() {
        return backend.getKeySerializer();
    }

    @Override
    public final TypeSerializer<N> getNamespaceSerializer() {
        return namespaceSerializer;
    }

    @Override
    public final TypeSerializer<V> getValueSerializer() {
        return valueSerializer;
    }

    @Override
    public final byte[] getSerializedValue(
            byte[] keyAndNamespace,
            TypeSerializer<K> safeKeySerializer,
            TypeSerializer<N> safeNamespaceSerializer,
            TypeSerializer<V> safeValueSerializer)
            throws IOException {
        if (Thread.currentThread() == owner) {
            batch.flush();
        }
        Tuple2<K, N> wanted =
                KvStateSerializer.deserializeKeyAndNamespace(
                        keyAndNamespace, safeKeySerializer, safeNamespaceSerializer);
        EntryKey<K> safeKey = new EntryKey<>(safeKeySerializer);
        safeKey.setKey(
                wanted.f0,
                KeyGroupRangeAssignment.assignToKeyGroup(
                        wanted.f0, backend.getNumberOfKeyGroups()));
        safeKey.setNamespace(wanted.f1, safeNamespaceSerializer);
        return query(
                OutputView.newBatch(batch.table()),
                safeKey.address(table.layout),
                safeValueSerializer);
    }

    /** An entry as queryable state sends it, or null. It must use only what it is given. */
    abstract byte[] query(
            Batch<OutputView> safeBatch, Address address, TypeSerializer<V> safeSerializer)
            throws IOException;

    /** Flink takes this for a sign that the backend removes expired state itself. */
    @Override
    public final StateIncrementalVisitor<K, N, V> getStateIncrementalVisitor(int entriesMax) {
        throw new UnsupportedOperationException("Sill sweeps expired state without a visitor");
    }
}
