package io.sill.flink;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The states of the fixtures: one of each kind, in each layout, and under each kind of table name.
 * Stored fixtures hold these names and serializers, so they can be added to but never changed.
 */
final class Sample {
    static final List<String> KEYS = List.of("", "a", "ab", "b", "ü");
    static final Duration TIME_TO_LIVE = Duration.ofSeconds(10);

    private static final StringSerializer TEXT = StringSerializer.INSTANCE;
    private static final LongSerializer LONG = LongSerializer.INSTANCE;
    private static final TimeWindow.Serializer WINDOWS = new TimeWindow.Serializer();
    private static final TimeWindow WINDOW = new TimeWindow(3_600_000, 3_660_000);

    private final KeyedStateBackend<String> backend;
    private final ValueState<String> value;
    private final ListState<String> list;
    private final ListState<String> sessions;
    private final MapState<String, String> map;
    private final ReducingState<Long> sum;
    private final AggregatingState<String, String> joined;
    private final ValueState<String> expiringValue;
    private final ListState<String> expiringList;
    private final MapState<String, String> expiringMap;
    private final KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<String, TimeWindow>>
            timers;

    Sample(KeyedStateBackend<String> backend) throws Exception {
        this.backend = backend;
        value = plain(new ValueStateDescriptor<>("a name that is hashed: ü", TEXT));
        list = open(WINDOW, WINDOWS, new ListStateDescriptor<>("list", TEXT));
        sessions = plain(new ListStateDescriptor<>("merging-window-set", TEXT));
        map = open("namespace", TEXT, new MapStateDescriptor<>("map", TEXT, TEXT));
        sum = open(3_660_000L, LONG, new ReducingStateDescriptor<>("sum", Long::sum, LONG));
        joined =
                open(WINDOW, WINDOWS, new AggregatingStateDescriptor<>("joined", new Join(), TEXT));
        expiringValue = expiring(new ValueStateDescriptor<>("expiring value", TEXT));
        expiringList = expiring(new ListStateDescriptor<>("expiring list", TEXT));
        expiringMap = expiring(new MapStateDescriptor<>("expiring map", TEXT, TEXT));
        timers = backend.create("timers", new TimerSerializer<>(TEXT, WINDOWS));
    }

    private <N, S extends State> S open(
            N namespace, TypeSerializer<N> serializer, StateDescriptor<S, ?> descriptor)
            throws Exception {
        return backend.getPartitionedState(namespace, serializer, descriptor);
    }

    private <S extends State> S plain(StateDescriptor<S, ?> descriptor) throws Exception {
        return open(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    private <S extends State> S expiring(StateDescriptor<S, ?> descriptor) throws Exception {
        descriptor.enableTimeToLive(StateTtlConfig.newBuilder(TIME_TO_LIVE).build());
        return plain(descriptor);
    }

    void write(String key, int round) throws Exception {
        backend.setCurrentKey(key);
        String text = key + round;
        value.update(text);
        list.add(text);
        list.addAll(List.of(",", ""));
        sessions.add(text);
        map.put(text, "v" + round);
        map.put("", null);
        sum.add((long) text.length());
        joined.add(text);
        expiringValue.update(text);
        expiringList.add(text);
        expiringMap.put(text, "v" + round);
        timers.add(timer(key, round));
    }

    /** Takes back some of what round 0 wrote. */
    void delete(String key) throws Exception {
        backend.setCurrentKey(key);
        List.of(value, list, sum).forEach(State::clear);
        map.remove(key + 0);
        timers.remove(timer(key, 0));
    }

    private static TimerHeapInternalTimer<String, TimeWindow> timer(String key, int round) {
        return new TimerHeapInternalTimer<>(1000L * round + KEYS.indexOf(key) - 2, key, WINDOW);
    }

    /** A line for each key, and for each timer as it fires. */
    List<String> readAndFire() throws Exception {
        List<String> lines = new ArrayList<>();
        for (String key : KEYS) {
            backend.setCurrentKey(key);
            List<Object> lasting =
                    Arrays.asList(
                            value.value(),
                            itemsOf(list),
                            itemsOf(sessions),
                            sorted(map),
                            sum.get(),
                            joined.get());
            List<Object> expiring =
                    Arrays.asList(
                            expiringValue.value(), itemsOf(expiringList), sorted(expiringMap));
            lines.add("key \"%s\" has %s and %s".formatted(key, lasting, expiring));
        }
        for (var timer = timers.poll(); timer != null; timer = timers.poll()) {
            lines.add(
                    "timer %d of \"%s\" in window %d"
                            .formatted(
                                    timer.getTimestamp(),
                                    timer.getKey(),
                                    timer.getNamespace().getStart()));
        }
        return lines;
    }

    private static List<String> itemsOf(ListState<String> state) throws Exception {
        List<String> items = new ArrayList<>();
        Iterable<String> stored = state.get();
        if (stored != null) {
            stored.forEach(items::add);
        }
        return items;
    }

    private static Map<String, String> sorted(MapState<String, String> state) throws Exception {
        Map<String, String> entries = new TreeMap<>();
        state.entries().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        return entries;
    }

    private static final class Join implements AggregateFunction<String, String, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String createAccumulator() {
            return "";
        }

        @Override
        public String add(String text, String joined) {
            return merge(joined, text);
        }

        @Override
        public String getResult(String joined) {
            return joined;
        }

        @Override
        public String merge(String first, String second) {
            return first + "+" + second;
        }
    }
}
