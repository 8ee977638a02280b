package io.sill.flink;

import io.sill.internal.Batch;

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
    final EntryKey<K> key;
    private final SillKeyedStateBackend<K> backend;

    private final Thread owner = Thread.currentThread();

    private TypeSerializer<N> namespaceSerializer;
    private N namespace;

    /** If so, other threads read it, and its writes cannot wait in the batch. */
    private volatile boolean isQueryable;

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
        isQueryable |= descriptor.isQueryable();
    }

    /** Null for none. */
    final void setSweeper(TtlSweeper sweeper) {
        this.sweeper = sweeper;
    }

    /** Points {@link #key} at the current namespace, and says where to read its entry. */
    final WindowDrain.Place selectToRead() {
        select(namespace);
        return table.drain.find(key);
    }

    final void selectToWrite() {
        select(namespace);
        table.drain.beforeWrite(key);
    }

    final Address address() {
        return addressIn(namespace);
    }

    final Address addressIn(N otherNamespace) {
        select(otherNamespace);
        return key.address();
    }

    private void select(N wanted) {
        key.setNamespace(wanted, namespaceSerializer, table.layout);
    }

    final void afterWrite() {
        if (isQueryable) {
            table.settled().flush();
        }
        if (sweeper != null) {
            sweeper.tick();
        }
    }

    @Override
    public void clear() {
        select(namespace);
        table.drain.delete(key);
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
        isQueryable = true;
        if (Thread.currentThread() == owner) {
            table.settled().flush();
        }
        Tuple2<K, N> wanted =
                KvStateSerializer.deserializeKeyAndNamespace(
                        keyAndNamespace, safeKeySerializer, safeNamespaceSerializer);
        EntryKey<K> safeKey = new EntryKey<>(safeKeySerializer);
        safeKey.setKey(
                wanted.f0,
                KeyGroupRangeAssignment.assignToKeyGroup(
                        wanted.f0, backend.getNumberOfKeyGroups()));
        safeKey.setNamespace(wanted.f1, safeNamespaceSerializer, table.layout);
        return query(OutputView.newBatch(batch.table()), safeKey.address(), safeValueSerializer);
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
