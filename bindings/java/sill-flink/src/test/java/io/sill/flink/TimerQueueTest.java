package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;

class TimerQueueTest {
    private static final Comparator<TimerHeapInternalTimer<String, Long>> ORDER =
            Comparator.comparing(TimerHeapInternalTimer<String, Long>::getTimestamp)
                    .thenComparing(TimerHeapInternalTimer::getKey);

    @RegisterExtension final Slot slot = new Slot();

    /**
     * The queue swells past every cache and drains again, with times close together or far apart.
     */
    @ParameterizedTest
    @ValueSource(ints = {3, 1000, Integer.MAX_VALUE})
    void matchesASortedSet(int spread) throws Exception {
        KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<String, Long>> queue =
                slot.open()
                        .create(
                                "timers",
                                new TimerSerializer<>(
                                        StringSerializer.INSTANCE, LongSerializer.INSTANCE));
        TreeSet<TimerHeapInternalTimer<String, Long>> model = new TreeSet<>(ORDER);
        List<TimerHeapInternalTimer<String, Long>> seen = new ArrayList<>();
        Random random = new Random(spread);
        for (int step = 0; step < 160_000; step++) {
            boolean swells = step % 80_000 < 35_000;
            int choice = random.nextInt(10);
            var head = queue.peek();
            if (seen.isEmpty() || choice < (swells ? 7 : 1)) {
                long time =
                        (long) random.nextInt(spread)
                                - spread / 2
                                + (step % 1000 < 900 ? 0 : -step);
                seen.add(
                        new TimerHeapInternalTimer<>(
                                time, "k".repeat(step % 70) + random.nextInt(500), 0L));
                model.add(seen.get(seen.size() - 1));
                checkChange(queue.add(seen.get(seen.size() - 1)), head, queue.peek());
            } else if (choice == 7 || choice == 8) {
                var again =
                        seen.get(
                                seen.size()
                                        - 1
                                        - random.nextInt(
                                                Math.min(
                                                        seen.size(),
                                                        step % 2 == 0 ? 10 : 100_000)));
                if (choice == 7) {
                    model.add(again);
                    checkChange(queue.add(again), head, queue.peek());
                } else {
                    model.remove(again);
                    checkChange(queue.remove(again), head, queue.peek());
                }
            } else if (model.isEmpty()) {
                assertThat(queue.poll()).isNull();
            } else {
                var polled = queue.poll();
                assertThat(polled.getTimestamp()).isEqualTo(model.first().getTimestamp());
                assertThat(model.remove(polled)).isTrue();
            }
            if (step % 20_000 == 0) {
                assertThat(queue.size()).isEqualTo(model.size());
            }
        }
        assertThat(slot.gauge("spills")).isPositive();
    }

    private static void checkChange(boolean reported, Object before, Object after) {
        assertThat(reported).as("the head changed").isEqualTo(!Objects.equals(before, after));
    }
}
