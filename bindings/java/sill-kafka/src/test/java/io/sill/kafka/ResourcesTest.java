package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Memory, disk and threads, and the settings for them. */
class ResourcesTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @TempDir Path directory;

    private Task<WindowStore<Bytes, byte[]>> open(int number, Map<String, ?> settings) {
        return new Task<>(
                directory.resolve("" + number),
                SillStores.windowStore(Task.STORE, MINUTE.multipliedBy(4), MINUTE, false).get(),
                settings);
    }

    private static void fill(Task<WindowStore<Bytes, byte[]>> task, long window, int kilobytes) {
        Random random = new Random(window);
        byte[] value = new byte[1000];
        for (int key = 0; key < kilobytes; key++) {
            random.nextBytes(value);
            task.store.put(Text.key("" + key), value, window * MINUTE.toMillis());
        }
    }

    private long diskBytes() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    @Test
    void hasTheGaugesThatReleasesHave() throws IOException {
        try (var task = open(0, Map.of())) {
            assertThat(task.gauges())
                    .containsExactlyInAnyOrderElementsOf(
                            Files.readAllLines(Path.of("../api/sill-kafka-gauges.txt")));
        }
    }

    @Test
    void expiredWindowsGiveTheirDiskBack() throws Exception {
        try (var task =
                open(
                        0,
                        Map.of(
                                SillConfig.MEMORY_BYTES,
                                1 << 20,
                                SillConfig.CHECKPOINT_INTERVAL_MS,
                                0))) {
            for (int window = 1; window <= 20; window++) {
                fill(task, window, 1000);
                task.commit(window);
                task.awaitCheckpoints(window);
            }
        }
        assertThat(diskBytes()).as("four live windows of twenty").isBetween(4_000_000L, 7_000_000L);
        try (var task = open(0, Map.of())) {
            fill(task, 100, 1);
            task.commit(100);
        }
        assertThat(diskBytes()).isLessThan(500_000);
    }

    @Test
    void expiredWindowsGiveTheirDiskBackThoughKafkaNeverCommits() {
        Map<String, Object> plain =
                Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        try (var task = open(0, plain)) {
            fill(task, 1, 1000);
            task.commit(1);
        }
        try (var task = open(0, plain)) {
            fill(task, 4, 1);
            assertThat(task.metric("disk-bytes")).isGreaterThan(1_000_000);
            fill(task, 100, 1);
            ((SillStore) task.store).state().store().settle();
            assertThat(task.metric("disk-bytes")).isLessThan(100_000);
            task.commit(2);
        }
        try (var task = open(0, plain)) {
            assertThat(task.restoresFrom()).isEqualTo(3);
            assertThat(Text.rows(task.store.all())).hasSize(1);
        }
    }

    @Test
    void manyStoresShareOneBudgetAndOneThread() {
        long budget = 8 << 20;
        List<Task<WindowStore<Bytes, byte[]>>> tasks = new ArrayList<>();
        try {
            for (int number = 0; number < 64; number++) {
                tasks.add(open(number, Map.of(SillConfig.MEMORY_BYTES, budget)));
                fill(tasks.get(number), 0, 500);
                tasks.get(number).commit(0);
            }
            assertThat(tasks.get(0).metric("pool-budget-bytes")).isEqualTo(budget);
            assertThat(tasks.get(0).metric("pool-memory-bytes")).isBetween(1L, budget);
            assertThat(tasks.stream().mapToLong(task -> task.metric("disk-bytes")).sum())
                    .isGreaterThan(2 * budget);
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().startsWith("sill"))
                    .hasSize(1);
        } finally {
            tasks.forEach(Task::close);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sill.memory.bytes, 1000",
        "sill.memory.bytes, 1g",
        "sill.memory.byte, 2000000",
        "sill.workers, 0",
        "sill.checkpoint.interval.ms, -1",
        "upgrade.from, 4.2",
        "upgrade.from, 3.9"
    })
    void aWrongSettingIsNamed(String key, String value) {
        assertThatThrownBy(() -> new SillStoreSuppliers().configure(Map.of(key, value)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(key);
        assertThatThrownBy(() -> open(0, Map.of(key, value)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(key);
    }

    @Test
    void badKeysAreRefusedAndTheStoreGoesOn() {
        try (var task = open(0, Map.of())) {
            task.store.put(Text.key("a"), Text.bytes("1"), 0);
            assertThatThrownBy(() -> task.store.put(Bytes.wrap(new byte[2 << 20]), new byte[1], 0))
                    .isInstanceOf(ProcessorStateException.class)
                    .hasMessageContainingAll("store", "limit");
            assertThatThrownBy(
                            () ->
                                    task.restore(
                                            List.of(
                                                    new ConsumerRecord<>(
                                                            "changelog",
                                                            0,
                                                            3,
                                                            new byte[11],
                                                            new byte[1]))))
                    .cause()
                    .hasMessageContaining("offset 3 of changelog-0");
            assertThat(Text.values(task.store.all())).containsExactly("1");
        }
    }
}
