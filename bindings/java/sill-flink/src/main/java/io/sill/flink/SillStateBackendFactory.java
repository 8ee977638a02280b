package io.sill.flink;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackendFactory;

/** What {@code state.backend.type} names. */
public final class SillStateBackendFactory implements StateBackendFactory<SillStateBackend> {
    public SillStateBackendFactory() {}

    @Override
    public SillStateBackend createFromConfig(ReadableConfig config, ClassLoader classLoader) {
        return new SillStateBackend().configure(config, classLoader);
    }
}
