package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sill.internal.NativeStore;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

class WindowDrainTest {
    private static final int KEYS = 400;
    private static final TimeWindow.Serializer WINDOWS = new TimeWindow.Serializer();
    private static final ValueStateDescriptor<String> VALUE =
            new ValueStateDescriptor<>("value", StringSerializer.INSTANCE);
    private static final ListStateDescriptor<String> LIST =
            new ListStateDescriptor<>("list", StringSerializer.INSTANCE);

    /** The order in which timers of one time fire. */
    private static final List<String> ORDER =
            IntStream.range(0, KEYS)
                    .mapToObj(key -> "" + (1000 + key))
                    .sorted(
                            Comparator.comparing(
                                    key ->
                                            KeyGroupRangeAssignment.assignToKeyGroup(
                                                    key, Slot.GROUPS)))
                    .toList();

    @RegisterExtension final Slot slot = new Slot();
    private CheckpointableKeyedStateBackend<String> backend;
    private final Map<Tuple2<String, TimeWindow>, List<String>> model = new HashMap<>();

    @BeforeEach
    void open() throws Exception {
        backend = slot.open();
    }

    private void add(String key, TimeWindow window, String text) throws Exception {
        backend.setCurrentKey(key);
        backend.getPartitionedState(window, WINDOWS, VALUE).update(text);
        backend.getPartitionedState(window, WINDOWS, LIST).add(text);
        model.computeIfAbsent(Tuple2.of(key, window), none -> new ArrayList<>()).add(text);
    }

    private void check(String key, TimeWindow window) throws Exception {
        List<String> expected = model.get(Tuple2.of(key, window));
        backend.setCurrentKey(key);
        assertThat(backend.getPartitionedState(window, WINDOWS, LIST).get()).isEqualTo(expected);
        assertThat(backend.getPartitionedState(window, WINDOWS, VALUE).value())
                .isEqualTo(expected == null ? null : expected.get(expected.size() - 1));
    }

    private void fire(String key, TimeWindow window) throws Exception {
        check(key, window);
        backend.getPartitionedState(window, WINDOWS, VALUE).clear();
        backend.getPartitionedState(window, WINDOWS, LIST).clear();
        model.remove(Tuple2.of(key, window));
    }

    private void checkAll() {
        for (String state : List.of("value", "list")) {
            assertThat(backend.<TimeWindow>getKeysAndNamespaces(state).collect(Collectors.toSet()))
                    .isEqualTo(model.keySet());
        }
    }

    @Test
    void aSpilledWindowThatFiresLeavesNothingToMerge() throws Exception {
        TimeWindow window = new TimeWindow(0, 1000);
        for (String key : ORDER) {
            add(
                    key,
                    window,
                    UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8))
                            .toString()
                            .repeat(20));
        }
        ((SillKeyedStateBackend<?>) backend).catalog().flush();
        NativeStore store = Slot.storeOf(backend);
        store.spill();
        long spills = store.stats().spills();
        for (String key : ORDER) {
            fire(key, window);
        }
        store.settle();
        assertThat(store.stats())
                .extracting(
                        NativeStore.Stats::diskBytes,
                        NativeStore.Stats::merges,
                        NativeStore.Stats::spills)
                .containsExactly(0L, 0L, spills);
    }

    /** Windows fire in order, and now and then something else happens in the middle of one. */
    @Test
    void nothingThatInterruptsAFiringShows() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 150; round++) {
            TimeWindow window = new TimeWindow(round % 7 * 1024, round % 7 * 1024 + 1024);
            TimeWindow sameBucket = new TimeWindow(window.getStart() + 1, window.getEnd() + 1);
            for (int i = 0; i < 2 * KEYS; i++) {
                add(
                        ORDER.get(
                                random.nextInt(i % 2 == 0 ? KEYS : 3)
                                        * (i % 2 == 0 ? 1 : KEYS / 3)),
                        window,
                        "text " + i);
            }
            for (String key : ORDER) {
                String other = ORDER.get(random.nextInt(KEYS));
                switch (random.nextInt(6 * KEYS)) {
                    case 0 -> add(other, window, "late");
                    case 1 -> add(other, sameBucket, "neighbour");
                    case 2 -> fire(other, window);
                    case 3 -> checkAll();
                    case 4 -> {
                        KeyedStateHandle savepoint = Slot.canonicalSavepoint(backend);
                        backend.dispose();
                        backend = slot.open(savepoint);
                    }
                    default -> check(other, window);
                }
                if (random.nextInt(6 * KEYS) > 0) {
                    fire(key, window);
                }
                if (model.containsKey(Tuple2.of(key, sameBucket))) {
                    fire(key, sameBucket);
                }
            }
        }
        checkAll();
    }
}
