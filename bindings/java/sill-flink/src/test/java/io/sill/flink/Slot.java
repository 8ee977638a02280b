package io.sill.flink;

import io.sill.internal.NativeStore;

import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SavepointSnapshotStrategy;
import org.apache.flink.runtime.state.SnapshotExecutionType;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.SnapshotStrategyRunner;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.RunnableFuture;

/** A slot of a TaskManager, for one test: managed memory, a clock, gauges and backends. */
final class Slot implements AfterEachCallback {
    static final int GROUPS = 128;
    static final KeyGroupRange ALL_GROUPS = new KeyGroupRange(0, GROUPS - 1);
    static final long MANAGED_BYTES = 10 << 20;

    final MockEnvironment environment =
            MockEnvironment.builder().setManagedMemorySize(MANAGED_BYTES).build();

    /** Of the backend that was opened last. */
    final Map<String, Gauge<?>> gauges = new TreeMap<>();

    private final List<AutoCloseable> backends = new ArrayList<>();
    long now;

    static SillStateBackend sill(String... keysAndValues) {
        Configuration options = new Configuration();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            options.setString(keysAndValues[i], keysAndValues[i + 1]);
        }
        return new SillStateBackendFactory().createFromConfig(options, null);
    }

    CheckpointableKeyedStateBackend<String> open(KeyedStateHandle... handles) throws Exception {
        return open(sill(), GROUPS, ALL_GROUPS, List.of(handles));
    }

    CheckpointableKeyedStateBackend<String> open(
            StateBackend kind, int groupCount, KeyGroupRange groups, List<KeyedStateHandle> handles)
            throws Exception {
        CheckpointableKeyedStateBackend<String> backend =
                kind.createKeyedStateBackend(
                        new KeyedStateBackendParametersImpl<>(
                                environment,
                                new JobID(),
                                "operator",
                                StringSerializer.INSTANCE,
                                groupCount,
                                groups,
                                environment.getTaskKvStateRegistry(),
                                () -> now,
                                new Gauges(""),
                                handles.stream()
                                        .map(handle -> handle.getIntersection(groups))
                                        .filter(Objects::nonNull)
                                        .toList(),
                                new CloseableRegistry()));
        backends.add(backend::dispose);
        return backend;
    }

    long gauge(String name) {
        return (Long) gauges.get("sill." + name).getValue();
    }

    /** Selects the key, and gives its state. */
    static <S extends State> S stateOf(
            KeyedStateBackend<String> backend, String key, StateDescriptor<S, ?> descriptor)
            throws Exception {
        backend.setCurrentKey(key);
        return backend.getPartitionedState(
                VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    static NativeStore storeOf(KeyedStateBackend<?> backend) {
        return ((SillKeyedStateBackend<?>) backend).workspace().store();
    }

    static <K> KeyedStateHandle canonicalSavepoint(CheckpointableKeyedStateBackend<K> backend)
            throws Exception {
        SavepointResources<K> resources = backend.savepoint();
        RunnableFuture<SnapshotResult<KeyedStateHandle>> savepoint =
                new SnapshotStrategyRunner<>(
                                "savepoint",
                                new SavepointSnapshotStrategy<>(resources.getSnapshotResources()),
                                new CloseableRegistry(),
                                SnapshotExecutionType.SYNCHRONOUS)
                        .snapshot(
                                0,
                                0,
                                new MemCheckpointStreamFactory(Integer.MAX_VALUE),
                                new CheckpointOptions(
                                        SavepointType.savepoint(SavepointFormatType.CANONICAL),
                                        CheckpointStorageLocationReference.getDefault()));
        return savepoint.get().getJobManagerOwnedSnapshot();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        IOUtils.closeAll(backends);
        environment.close();
    }

    private final class Gauges extends UnregisteredMetricsGroup {
        private final String prefix;

        Gauges(String prefix) {
            this.prefix = prefix;
        }

        @Override
        public MetricGroup addGroup(String name) {
            return new Gauges(prefix + name + ".");
        }

        @Override
        public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            gauges.put(prefix + name, gauge);
            return gauge;
        }
    }
}
