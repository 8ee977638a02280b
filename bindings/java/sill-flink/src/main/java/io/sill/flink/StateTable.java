package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeStore;
import io.sill.internal.NativeTable;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;

/** The table of one named state or timer queue, with what Flink knows about it. */
final class StateTable {
    private static final int NAME_CHARACTERS_MAX = 200;

    /** Flink reads and replaces this list for each element of a session, and never adds to it. */
    private static final String SESSIONS_OF_KEY = "merging-window-set";

    /** Use {@link #settled} instead, unless {@link #drain} has been asked about the entry. */
    final Batch<OutputView> batch;

    final WindowDrain drain;
    final Layout layout;
    RegisteredStateMetaInfoBase meta;

    /** What a canonical savepoint filters the values, list elements or map values through. */
    StateSnapshotTransformFactory<?> transforms = StateSnapshotTransformFactory.noTransform();

    StateTable(NativeStore store, RegisteredStateMetaInfoBase meta) {
        this.meta = meta;
        Layout fresh;
        NativeTable table;
        if (meta instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> state) {
            fresh = Layout.ofNamespace(state.getNamespaceSerializer());
            boolean appends = isList() && !meta.getName().equals(SESSIONS_OF_KEY);
            table =
                    store.table(
                            tableName(meta.getName()),
                            appends ? NativeTable.Kind.LISTS : NativeTable.Kind.VALUES,
                            1);
        } else if (meta instanceof RegisteredPriorityQueueStateBackendMetaInfo<?> queue) {
            fresh = Layout.ofQueue(queue.getElementSerializer());
            table = store.table(tableName(meta.getName()), NativeTable.Kind.VALUES_BY_TIME, 0);
        } else {
            throw new IllegalArgumentException("\"" + meta.getName() + "\" is not keyed state");
        }
        if (table.metadata().length == 0) {
            table.setMetadata(fresh.name().getBytes(StandardCharsets.UTF_8));
        }
        layout = Layout.valueOf(new String(table.metadata(), StandardCharsets.UTF_8));
        batch = OutputView.newBatch(table);
        drain = new WindowDrain(batch, layout == Layout.WINDOW || layout == Layout.SLICE);
    }

    /** The batch, once it shows every delete. */
    Batch<OutputView> settled() {
        drain.end();
        return batch;
    }

    /** Flink allows any name, and Sill does not. */
    private static String tableName(String name) {
        if (name.length() <= NAME_CHARACTERS_MAX && name.matches("[ -~]+")) {
            return "state/" + name;
        }
        ByteBuffer characters = ByteBuffer.allocate(Character.BYTES * name.length());
        characters.asCharBuffer().put(name);
        return "hashed/" + UUID.nameUUIDFromBytes(characters.array());
    }

    boolean isQueue() {
        return meta instanceof RegisteredPriorityQueueStateBackendMetaInfo;
    }

    boolean isList() {
        return !isQueue() && stateMeta().getStateType() == StateDescriptor.Type.LIST;
    }

    boolean isMap() {
        return !isQueue() && stateMeta().getStateType() == StateDescriptor.Type.MAP;
    }

    @SuppressWarnings("unchecked")
    <N, V> RegisteredKeyValueStateBackendMetaInfo<N, V> stateMeta() {
        return (RegisteredKeyValueStateBackendMetaInfo<N, V>) meta;
    }

    @SuppressWarnings("unchecked")
    <T> RegisteredPriorityQueueStateBackendMetaInfo<T> queueMeta() {
        return (RegisteredPriorityQueueStateBackendMetaInfo<T>) meta;
    }

    <T> TypeSerializer<T> elementSerializer() {
        return ((ListSerializer<T>) this.<Object, List<T>>stateMeta().getStateSerializer())
                .getElementSerializer();
    }
}
