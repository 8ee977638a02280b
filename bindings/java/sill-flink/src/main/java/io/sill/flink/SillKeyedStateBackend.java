package io.sill.flink;

import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.InternalKeyContextImpl;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SnapshotExecutionType;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.StateMigrationException;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The keyed state and timers of one subtask of one operator: one store, with a table for each. */
final class SillKeyedStateBackend<K> extends AbstractKeyedStateBackend<K> {
    private final Workspace workspace;
    private final Catalog catalog;
    private final Checkpointer checkpointer;
    private final EntryKey<K> entryKey;
    private final Map<String, SillState<K, ?, ?>> states = new HashMap<>();
    private final Map<String, TimerQueue<?>> queues = new HashMap<>();
    private final Map<String, TtlSweeper> sweepersByState = new HashMap<>();
    private final AtomicLong expiredEntries = new AtomicLong();
    private TtlSweeper[] sweepers = {};

    SillKeyedStateBackend(
            KeyedStateBackendParameters<K> parameters,
            Workspace workspace,
            Restore.Result<K> restored,
            LatencyTrackingStateConfig latencyTracking,
            SizeTrackingStateConfig sizeTracking) {
        super(
                parameters.getKvStateRegistry(),
                restored.keySerializer(),
                parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
                parameters.getEnv().getExecutionConfig(),
                parameters.getTtlTimeProvider(),
                latencyTracking,
                sizeTracking,
                new CloseableRegistry(),
                new InternalKeyContextImpl<>(
                        parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups()));
        this.workspace = workspace;
        this.catalog = restored.catalog();
        this.checkpointer = restored.checkpointer();
        this.entryKey = new EntryKey<>(keySerializer);
        SillMetrics.register(
                parameters.getMetricGroup(), catalog.store(), workspace.memory(), expiredEntries);
    }

    EntryKey<K> entryKey() {
        return entryKey;
    }

    Catalog catalog() {
        return catalog;
    }

    Workspace workspace() {
        return workspace;
    }

    @Override
    public void setCurrentKey(K key) {
        super.setCurrentKey(key);
        keySelected(key);
    }

    @Override
    public void setCurrentKeyAndKeyGroup(K key, int keyGroup) {
        super.setCurrentKeyAndKeyGroup(key, keyGroup);
        keySelected(key);
    }

    @Override
    public void setCurrentKeyGroupIndex(int keyGroup) {
        super.setCurrentKeyGroupIndex(keyGroup);
        entryKey.setGroup(keyGroup);
    }

    private void keySelected(K key) {
        entryKey.setKey(key, getCurrentKeyGroupIndex());
        for (TtlSweeper sweeper : sweepers) {
            sweeper.tick();
        }
    }

    @Override
    public <N, SV, SEV, S extends State, IS extends S> IS createOrUpdateInternalState(
            TypeSerializer<N> namespaceSerializer,
            StateDescriptor<S, SV> descriptor,
            StateSnapshotTransformFactory<SEV> transforms)
            throws Exception {
        return createOrUpdateInternalState(namespaceSerializer, descriptor, transforms, false);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <N, SV, SEV, S extends State, IS extends S> IS createOrUpdateInternalState(
            TypeSerializer<N> namespaceSerializer,
            StateDescriptor<S, SV> descriptor,
            StateSnapshotTransformFactory<SEV> transforms,
            boolean allowFutureMetadataUpdates)
            throws Exception {
        StateTable table = catalog.registerState(namespaceSerializer, descriptor, ttlTimeProvider);
        table.transforms = transforms;
        if (allowFutureMetadataUpdates) {
            table.meta = table.meta.withSerializerUpgradesAllowed();
        }
        var state =
                (SillState<K, N, SV>)
                        states.computeIfAbsent(
                                descriptor.getName(), name -> newState(descriptor, table));
        state.configure(descriptor);
        TtlSweeper sweeper =
                TtlSweeper.of(table, descriptor.getTtlConfig(), ttlTimeProvider, expiredEntries);
        state.setSweeper(sweeper);
        sweepersByState.compute(descriptor.getName(), (name, old) -> sweeper);
        sweepers = sweepersByState.values().toArray(TtlSweeper[]::new);
        return (IS) state;
    }

    private SillState<K, ?, ?> newState(StateDescriptor<?, ?> descriptor, StateTable table) {
        return switch (descriptor.getType()) {
            case VALUE -> new SillValueState<>(this, table);
            case LIST -> new SillListState<>(this, table);
            case MAP -> new SillMapState<>(this, table);
            case REDUCING -> new SillReducingState<>(this, table);
            case AGGREGATING -> new SillAggregatingState<>(this, table);
            default ->
                    throw new FlinkRuntimeException(
                            "Sill has no state of type " + descriptor.getType());
        };
    }

    @Override
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> serializer) {
        return create(name, serializer, false);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(
                    String name, TypeSerializer<T> serializer, boolean allowFutureMetadataUpdates) {
        StateTable table;
        try {
            table = catalog.registerQueue(name, serializer);
        } catch (StateMigrationException e) {
            throw new FlinkRuntimeException(e);
        }
        var queue =
                (TimerQueue<T>)
                        queues.computeIfAbsent(
                                name,
                                unused ->
                                        new TimerQueue<T>(
                                                catalog.store(), table, numberOfKeyGroups));
        queue.setSerializer(table.<T>queueMeta().getElementSerializer());
        if (allowFutureMetadataUpdates) {
            table.meta = table.meta.withSerializerUpgradesAllowed();
        }
        return queue;
    }

    @Override
    public <N> Stream<K> getKeys(String state, N namespace) {
        return getKeys(List.of(state), namespace);
    }

    @Override
    public <N> Stream<K> getKeys(List<String> names, N namespace) {
        List<StateTable> tables =
                names.stream().map(catalog::findState).filter(Objects::nonNull).toList();
        return new KeyStreams<>(keySerializer).keys(tables, namespace);
    }

    @Override
    public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String state) {
        StateTable table = catalog.findState(state);
        return table == null
                ? Stream.empty()
                : new KeyStreams<>(keySerializer).keysAndNamespaces(table);
    }

    @Override
    public int numKeyValueStateEntries() {
        return catalog.tables().stream()
                .filter(table -> !table.isQueue())
                .mapToInt(table -> RowCursor.countEntries(table.settled()))
                .sum();
    }

    @Override
    public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
            long checkpointId,
            long timestamp,
            CheckpointStreamFactory storage,
            CheckpointOptions options)
            throws IOException {
        return checkpointer.begin(
                checkpointId,
                storage,
                options.getCheckpointType().getSharingFilesStrategy(),
                cancelStreamRegistry);
    }

    @Override
    public SavepointResources<K> savepoint() {
        return new SavepointResources<>(
                new Savepoint<>(this, catalog), SnapshotExecutionType.ASYNCHRONOUS);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        checkpointer.ledger().completed(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        checkpointer.ledger().aborted(checkpointId);
    }

    /** Everything is serialized as it comes in, so callers may reuse their objects. */
    @Override
    public boolean isSafeToReuseKVState() {
        return true;
    }

    @Override
    public String getBackendTypeIdentifier() {
        return "sill";
    }

    @Override
    public void dispose() {
        super.dispose();
        workspace.close();
    }
}
