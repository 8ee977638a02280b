package io.sill.flink;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.internal.InternalValueState;

import java.io.IOException;

final class SillValueState<K, N, V> extends SingleValueState<K, N, V>
        implements InternalValueState<K, N, V> {
    private V defaultValue;

    SillValueState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    @Override
    void configure(StateDescriptor<?, V> descriptor) {
        super.configure(descriptor);
        defaultValue = descriptor.getDefaultValue();
    }

    @Override
    public V value() throws IOException {
        InputView value = find();
        if (value != null) {
            return valueSerializer.deserialize(value);
        }
        return defaultValue == null ? null : valueSerializer.copy(defaultValue);
    }

    @Override
    public void update(V value) throws IOException {
        updateInternal(value);
    }
}
