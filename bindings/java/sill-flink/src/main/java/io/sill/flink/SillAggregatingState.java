package io.sill.flink;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;

import java.io.IOException;
import java.util.Collection;

final class SillAggregatingState<K, N, I, A, R> extends SingleValueState<K, N, A>
        implements InternalAggregatingState<K, N, I, A, R> {
    private AggregateFunction<I, A, R> function;

    SillAggregatingState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    @Override
    @SuppressWarnings("unchecked")
    void configure(StateDescriptor<?, A> descriptor) {
        super.configure(descriptor);
        function = ((AggregatingStateDescriptor<I, A, R>) descriptor).getAggregateFunction();
    }

    @Override
    public R get() throws IOException {
        A accumulator = getInternal();
        return accumulator == null ? null : function.getResult(accumulator);
    }

    @Override
    public void add(I value) throws IOException {
        A accumulator = getInternal();
        updateInternal(
                function.add(
                        value, accumulator == null ? function.createAccumulator() : accumulator));
    }

    @Override
    public void mergeNamespaces(N target, Collection<N> sources) throws Exception {
        merge(target, sources, function::merge);
    }
}
