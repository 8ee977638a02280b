package io.sill.flink;

import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.internal.InternalReducingState;

import java.io.IOException;
import java.util.Collection;

final class SillReducingState<K, N, V> extends SingleValueState<K, N, V>
        implements InternalReducingState<K, N, V> {
    private ReduceFunction<V> function;

    SillReducingState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    @Override
    @SuppressWarnings("unchecked")
    void configure(StateDescriptor<?, V> descriptor) {
        super.configure(descriptor);
        function = ((ReducingStateDescriptor<V>) descriptor).getReduceFunction();
    }

    @Override
    public V get() throws IOException {
        return getInternal();
    }

    @Override
    public void add(V value) throws Exception {
        V present = getInternal();
        updateInternal(present == null ? value : function.reduce(present, value));
    }

    @Override
    public void mergeNamespaces(N target, Collection<N> sources) throws Exception {
        merge(target, sources, function::reduce);
    }
}
