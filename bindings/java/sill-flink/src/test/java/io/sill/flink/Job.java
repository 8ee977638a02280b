package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Every kind of state and timers, in every kind of namespace, over one or more backends. Two jobs
 * that take the same steps must have the same contents.
 */
final class Job {
    private static final int KEYS = 150;
    private static final List<Namespaces<?>> NAMESPACES =
            List.of(
                    new Namespaces<>(
                            "none",
                            VoidNamespaceSerializer.INSTANCE,
                            List.of(VoidNamespace.INSTANCE)),
                    new Namespaces<>("text", StringSerializer.INSTANCE, List.of("", "a", "ab")),
                    new Namespaces<>("slice", LongSerializer.INSTANCE, List.of(-1L, 1000L, 2000L)),
                    new Namespaces<>(
                            "window",
                            new TimeWindow.Serializer(),
                            List.of(
                                    new TimeWindow(-10, 0),
                                    new TimeWindow(0, 10),
                                    new TimeWindow(Long.MIN_VALUE, Long.MAX_VALUE))));

    private record Namespaces<N>(String name, TypeSerializer<N> serializer, List<N> values) {
        /** Sill stores a list of the name that Flink uses for sessions in a way of its own. */
        String listName() {
            return name.equals("text") ? "merging-window-set" : name + " list";
        }
    }

    /** One backend's states in one kind of namespace. */
    private static final class States<N> {
        final Namespaces<N> namespaces;
        final InternalValueState<String, N, String> value;
        final InternalListState<String, N, String> list;
        final InternalMapState<String, N, String, String> map;
        final InternalReducingState<String, N, Long> sum;
        final KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<String, N>> timers;

        States(KeyedStateBackend<String> backend, Namespaces<N> namespaces) throws Exception {
            this.namespaces = namespaces;
            String name = namespaces.name();
            TypeSerializer<N> serializer = namespaces.serializer();
            StringSerializer text = StringSerializer.INSTANCE;
            value =
                    backend.createOrUpdateInternalState(
                            serializer, new ValueStateDescriptor<>(name + " ü\0", text));
            list =
                    backend.createOrUpdateInternalState(
                            serializer, new ListStateDescriptor<>(namespaces.listName(), text));
            map =
                    backend.createOrUpdateInternalState(
                            serializer, new MapStateDescriptor<>(name.repeat(400), text, text));
            sum =
                    backend.createOrUpdateInternalState(
                            serializer,
                            new ReducingStateDescriptor<>(
                                    name + " sum", Long::sum, LongSerializer.INSTANCE));
            timers = backend.create(name + " timers", new TimerSerializer<>(text, serializer));
        }

        void enter(N namespace) {
            List.of(value, list, map, sum).forEach(state -> state.setCurrentNamespace(namespace));
        }

        void step(String key, Random random) throws Exception {
            List<N> shuffled = new ArrayList<>(namespaces.values());
            Collections.shuffle(shuffled, random);
            N namespace = shuffled.remove(0);
            enter(namespace);
            String text = Long.toHexString(random.nextLong()).repeat(random.nextInt(8));
            String userKey = "u".repeat(random.nextInt(5));
            var timer = new TimerHeapInternalTimer<>(random.nextInt(6) - 3L, key, namespace);
            switch (random.nextInt(16)) {
                case 0, 1 -> value.update(text);
                case 2, 3 -> list.add(text);
                case 4 -> list.addAll(List.of(text, ",", userKey));
                case 5 -> list.update(List.of(userKey, text));
                case 6, 7, 8 -> map.put(userKey, text.isEmpty() ? null : text);
                case 9 -> map.remove(userKey);
                case 10 -> sum.add((long) text.length());
                case 11, 12 -> timers.add(timer);
                case 13 -> timers.remove(timer);
                case 14 -> List.of(value, list, map, sum).get(random.nextInt(4)).clear();
                default -> {
                    list.mergeNamespaces(
                            namespace, shuffled.subList(0, Math.min(1, shuffled.size())));
                    sum.mergeNamespaces(namespace, shuffled);
                }
            }
        }

        void describe(String key, List<String> lines) throws Exception {
            for (N namespace : namespaces.values()) {
                enter(namespace);
                Map<String, String> entries = new TreeMap<>();
                map.entries().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
                lines.add(
                        Arrays.asList(key, namespace, value.value(), list.get(), entries, sum.get())
                                .toString());
            }
        }
    }

    final List<CheckpointableKeyedStateBackend<String>> backends = new ArrayList<>();
    private final List<List<States<?>>> states = new ArrayList<>();
    private final int groupCount;

    Job(
            Slot slot,
            StateBackend kind,
            int groupCount,
            int parallelism,
            List<KeyedStateHandle> handles)
            throws Exception {
        this.groupCount = groupCount;
        for (int index = 0; index < parallelism; index++) {
            KeyGroupRange groups =
                    KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                            groupCount, parallelism, index);
            backends.add(slot.open(kind, groupCount, groups, handles));
            states.add(new ArrayList<>());
            for (Namespaces<?> namespaces : NAMESPACES) {
                states.get(index).add(new States<>(backends.get(index), namespaces));
            }
        }
    }

    static Job onSill(Slot slot, int parallelism, List<KeyedStateHandle> handles) throws Exception {
        return new Job(slot, Slot.sill(), Slot.GROUPS, parallelism, handles);
    }

    static Job onHeap(Slot slot) throws Exception {
        return new Job(slot, new HashMapStateBackend(), Slot.GROUPS, 1, List.of());
    }

    CheckpointableKeyedStateBackend<String> backend() {
        return backends.get(0);
    }

    static void run(long seed, int steps, Job... jobs) throws Exception {
        for (Job job : jobs) {
            Random random = new Random(seed);
            for (int step = 0; step < steps; step++) {
                String key = Integer.toString(random.nextInt(KEYS));
                job.select(key).get(random.nextInt(NAMESPACES.size())).step(key, random);
            }
        }
    }

    private List<States<?>> select(String key) {
        int index =
                KeyGroupRangeAssignment.assignKeyToParallelOperator(
                        key, groupCount, backends.size());
        backends.get(index).setCurrentKey(key);
        return states.get(index);
    }

    /** Every state of every key. */
    List<String> states() throws Exception {
        List<String> lines = new ArrayList<>();
        for (int key = 0; key < KEYS; key++) {
            for (States<?> some : select(Integer.toString(key))) {
                some.describe(Integer.toString(key), lines);
            }
        }
        return lines;
    }

    /** The states and the timers. */
    List<String> contents() throws Exception {
        List<String> lines = states();
        for (int index = 0; index < backends.size(); index++) {
            for (States<?> some : states.get(index)) {
                var timers = some.timers.iterator();
                timers.forEachRemaining(timer -> lines.add(timer.toString()));
                timers.close();
            }
        }
        Collections.sort(lines);
        return lines;
    }

    /** The keys that the backends list for some of the states. */
    List<String> keys() {
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < backends.size(); index++) {
            for (States<?> some : states.get(index)) {
                String name = some.namespaces.name();
                backends.get(index)
                        .getKeysAndNamespaces(some.namespaces.listName())
                        .forEach(entry -> lines.add(entry.toString()));
                backends.get(index)
                        .getKeys(
                                List.of(some.namespaces.listName(), name + " sum"),
                                some.namespaces.values().get(0))
                        .forEach(key -> lines.add(name + key));
            }
        }
        Collections.sort(lines);
        return lines;
    }

    /** Polls the timers that are due, which each backend must give in the order of time. */
    List<String> fire(long watermark) {
        List<String> fired = new ArrayList<>();
        for (States<?> some : states.stream().flatMap(List::stream).toList()) {
            List<Long> times = new ArrayList<>();
            while (some.timers.peek() != null && some.timers.peek().getTimestamp() <= watermark) {
                times.add(some.timers.peek().getTimestamp());
                fired.add(some.timers.poll().toString());
            }
            assertThat(times).isSorted();
        }
        Collections.sort(fired);
        return fired;
    }

    void dispose() {
        backends.forEach(KeyedStateBackend::dispose);
    }
}
