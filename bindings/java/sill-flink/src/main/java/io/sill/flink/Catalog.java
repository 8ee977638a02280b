package io.sill.flink;

import io.sill.internal.NativeStore;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.Preconditions;
import org.apache.flink.util.StateMigrationException;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A backend's states by name, those that were restored and are not in use included. */
final class Catalog {
    private final NativeStore store;
    private final Map<String, StateTable> tables = new LinkedHashMap<>();

    Catalog(NativeStore store) {
        this.store = store;
    }

    NativeStore store() {
        return store;
    }

    Collection<StateTable> tables() {
        return tables.values();
    }

    /** Null if there is no such state. */
    StateTable findState(String name) {
        StateTable table = tables.get(name);
        return table == null || table.isQueue() ? null : table;
    }

    StateTable restore(StateMetaInfoSnapshot snapshot) {
        StateTable table = tables.get(snapshot.getName());
        return table != null
                ? table
                : add(RegisteredKeyValueStateBackendMetaInfo.fromMetaInfoSnapshot(snapshot));
    }

    /** Makes a state's table, or brings the one that exists up to the descriptor's serializer. */
    <N, V> StateTable registerState(
            TypeSerializer<N> namespaceSerializer,
            StateDescriptor<?, V> descriptor,
            TtlTimeProvider clock)
            throws IOException, StateMigrationException {
        String name = descriptor.getName();
        StateTable table = tables.get(name);
        if (table == null) {
            return add(
                    new RegisteredKeyValueStateBackendMetaInfo<>(
                            descriptor.getType(),
                            name,
                            namespaceSerializer,
                            descriptor.getSerializer()));
        }
        Preconditions.checkState(!table.isQueue(), "\"%s\" is the name of a timer queue", name);
        RegisteredKeyValueStateBackendMetaInfo<N, V> meta = table.stateMeta();
        meta.checkStateMetaInfo(descriptor);
        requireSameBytes(
                meta.updateNamespaceSerializer(namespaceSerializer),
                "namespace serializer of \"" + name + '"');
        TypeSerializer<V> previous = meta.getStateSerializer();
        TypeSerializerSchemaCompatibility<V> fit =
                meta.updateStateSerializer(descriptor.getSerializer());
        if (fit.isIncompatible()) {
            throw new StateMigrationException(
                    "State \"%s\" was written with %s, which %s can neither read nor migrate."
                            .formatted(name, previous, descriptor.getSerializer()));
        }
        if (fit.isCompatibleAfterMigration()) {
            new Migration(table, clock).run(store);
        }
        return table;
    }

    <T> StateTable registerQueue(String name, TypeSerializer<T> serializer)
            throws StateMigrationException {
        StateTable table = tables.get(name);
        if (table == null) {
            return add(new RegisteredPriorityQueueStateBackendMetaInfo<>(name, serializer));
        }
        Preconditions.checkState(table.isQueue(), "\"%s\" is the name of a state", name);
        RegisteredPriorityQueueStateBackendMetaInfo<T> meta = table.queueMeta();
        if (meta.getElementSerializer() != serializer) {
            requireSameBytes(
                    meta.updateElementSerializer(serializer),
                    "serializer of the timers \"" + name + '"');
        }
        return table;
    }

    /** Whatever is part of an address cannot be migrated. */
    static void requireSameBytes(TypeSerializerSchemaCompatibility<?> fit, String what)
            throws StateMigrationException {
        if (fit.isIncompatible() || fit.isCompatibleAfterMigration()) {
            throw new StateMigrationException(
                    "The new " + what + " must be compatible with the one that wrote the state.");
        }
    }

    private StateTable add(RegisteredStateMetaInfoBase meta) {
        StateTable table = new StateTable(store, meta);
        tables.put(meta.getName(), table);
        return table;
    }

    /** Sends every waiting write to the store. */
    void flush() {
        tables.values().forEach(table -> table.settled().flush());
    }

    /** Readies the store for a snapshot, and describes its states. */
    List<StateMetaInfoSnapshot> flushAndDescribe() {
        flush();
        return tables.values().stream().map(table -> table.meta.snapshot()).toList();
    }
}
