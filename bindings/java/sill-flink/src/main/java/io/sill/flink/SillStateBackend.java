package io.sill.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.AbstractManagedMemoryStateBackend;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;

import java.io.IOException;

/**
 * Keeps keyed state and timers in Sill. Operator state stays on the heap, as with any backend. A
 * job names {@link SillStateBackendFactory} instead; this class is for calls that take a backend.
 */
public final class SillStateBackend extends AbstractManagedMemoryStateBackend
        implements ConfigurableStateBackend {
    private static final long serialVersionUID = 1L;

    private final Configuration options;

    public SillStateBackend() {
        options = new Configuration();
    }

    private SillStateBackend(SillStateBackend original, ReadableConfig config) {
        options = SillOptions.merge(original.options, config);
        latencyTrackingConfigBuilder = original.latencyTrackingConfigBuilder.configure(config);
        sizeTrackingConfigBuilder = original.sizeTrackingConfigBuilder.configure(config);
    }

    @Override
    public SillStateBackend configure(ReadableConfig config, ClassLoader classLoader) {
        return new SillStateBackend(this, config);
    }

    @Override
    public boolean useManagedMemory() {
        return !options.contains(SillOptions.FIXED_MEMORY_PER_SLOT);
    }

    @Override
    public boolean supportsNoClaimRestoreMode() {
        return true;
    }

    @Override
    public boolean supportsSavepointFormat(SavepointFormatType formatType) {
        return true;
    }

    @Override
    public <K> AbstractKeyedStateBackend<K> createKeyedStateBackend(
            KeyedStateBackendParameters<K> parameters) throws IOException {
        Workspace workspace = new Workspace(parameters, options);
        try {
            Restore<K> restore =
                    new Restore<>(
                            parameters,
                            workspace,
                            new Transfers(options.get(SillOptions.TRANSFER_THREADS)));
            return new SillKeyedStateBackend<>(
                    parameters,
                    workspace,
                    restore.run(),
                    latencyTracking(parameters),
                    sizeTracking(parameters));
        } catch (Error e) {
            workspace.close();
            throw e;
        } catch (Exception e) {
            workspace.close();
            throw new BackendBuildingException(
                    "Cannot open Sill for "
                            + parameters.getOperatorIdentifier()
                            + ": "
                            + e.getMessage(),
                    e);
        }
    }

    private LatencyTrackingStateConfig latencyTracking(KeyedStateBackendParameters<?> parameters) {
        synchronized (latencyTrackingConfigBuilder) {
            return latencyTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build();
        }
    }

    private SizeTrackingStateConfig sizeTracking(KeyedStateBackendParameters<?> parameters) {
        synchronized (sizeTrackingConfigBuilder) {
            return sizeTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build();
        }
    }

    @Override
    public OperatorStateBackend createOperatorStateBackend(
            OperatorStateBackendParameters parameters) throws BackendBuildingException {
        boolean asynchronousSnapshots = true;
        return new DefaultOperatorStateBackendBuilder(
                        parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
                        parameters.getEnv().getExecutionConfig(),
                        asynchronousSnapshots,
                        parameters.getStateHandles(),
                        parameters.getCancelStreamRegistry())
                .build();
    }

    @Override
    public String toString() {
        return "SillStateBackend" + options;
    }
}
