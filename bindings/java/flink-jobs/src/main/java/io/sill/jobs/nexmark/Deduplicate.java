package io.sill.jobs.nexmark;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Keeps the first event of each key for a while, and answers every repeat with it. */
final class Deduplicate extends KeyedProcessFunction<Long, Event, Result> {
    private static final long serialVersionUID = 1;

    private final long keepMs;
    private transient ValueState<Event> first;

    Deduplicate(long keepMs) {
        this.keepMs = keepMs;
    }

    @Override
    public void open(OpenContext context) {
        first = getRuntimeContext().getState(new ValueStateDescriptor<>("first", Event.class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Result> out)
            throws Exception {
        Event original = first.value();
        if (original == null) {
            original = event;
            first.update(event);
            context.timerService().registerEventTimeTimer(event.timeMs + keepMs);
        }
        out.collect(Result.of(event.timeMs, event.key, original.price, original.hash()));
    }

    @Override
    public void onTimer(long timeMs, OnTimerContext context, Collector<Result> out) {
        first.clear();
    }
}
