package io.sill.jobs.flights;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

import java.time.Duration;
import java.util.TreeMap;

/** Counts a plane's visits to each airport, and reports them every five days. */
final class Visits extends KeyedProcessFunction<String, Flight, String> {
    private static final long serialVersionUID = 1;
    private static final long PERIOD_MS = Duration.ofDays(5).toMillis();

    /** A field is the end of a period, a space and an airport. */
    private transient MapState<String, Integer> visits;

    private transient ValueState<Integer> reports;

    @Override
    public void open(OpenContext context) {
        var runtime = getRuntimeContext();
        visits =
                runtime.getMapState(
                        new MapStateDescriptor<>("visits", String.class, Integer.class));
        reports = runtime.getState(new ValueStateDescriptor<>("reports", Integer.class));
    }

    @Override
    public void processElement(Flight flight, Context context, Collector<String> out)
            throws Exception {
        long endMs = (flight.scheduledMs() / PERIOD_MS + 1) * PERIOD_MS;
        String field = endMs + " " + flight.destination();
        visits.put(field, visits.contains(field) ? visits.get(field) + 1 : 1);
        context.timerService().registerEventTimeTimer(endMs);
    }

    @Override
    public void onTimer(long endMs, OnTimerContext context, Collector<String> out)
            throws Exception {
        var ended = new TreeMap<String, Integer>();
        for (var entries = visits.iterator(); entries.hasNext(); ) {
            var entry = entries.next();
            if (entry.getKey().startsWith(endMs + " ")) {
                ended.put(entry.getKey(), entry.getValue());
                entries.remove();
            }
        }
        reports.update(reports.value() == null ? 1 : reports.value() + 1);
        out.collect("visits " + context.getCurrentKey() + " " + reports.value() + " " + ended);
    }
}
