package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.internals.MockStreamsMetrics;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.processor.internals.ProcessorStateManager;
import org.apache.kafka.streams.processor.internals.StartUp;
import org.apache.kafka.streams.processor.internals.StateDirectory;
import org.apache.kafka.streams.processor.internals.Task.TaskType;
import org.apache.kafka.streams.state.internals.ThreadCache;
import org.apache.kafka.test.InternalMockProcessorContext;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One store under Kafka's real state manager, as a task would have it. */
final class Task<S extends StateStore> implements AutoCloseable {
    static final String STORE = "store";
    static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);

    /** A setting of these tests alone: the store has no changelog. */
    static final String UNLOGGED = "test.unlogged";

    static final Map<String, Object> EXACTLY_ONCE =
            Map.of(
                    StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                    StreamsConfig.EXACTLY_ONCE_V2,
                    StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                    true);

    final S store;
    final ProcessorStateManager manager;
    private final Path root;
    private final InternalMockProcessorContext<?, ?> context;

    Task(Path root, S store, Map<String, ?> settings) {
        this.root = root;
        this.store = store;
        Map<String, Object> all = new HashMap<>(settings);
        all.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        all.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:1");
        all.put(StreamsConfig.STATE_DIR_CONFIG, root.toString());
        StreamsConfig config = new StreamsConfig(all);
        Map<String, String> changelogs =
                settings.containsKey(UNLOGGED) ? Map.of() : Map.of(STORE, CHANGELOG.topic());
        StateDirectory directory = new StateDirectory(config, Time.SYSTEM, true, false);
        manager =
                new ProcessorStateManager(
                        new TaskId(0, 0),
                        TaskType.ACTIVE,
                        settings.containsKey(StreamsConfig.PROCESSING_GUARANTEE_CONFIG),
                        settings.containsKey(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG),
                        new LogContext(),
                        directory,
                        Time.SYSTEM,
                        changelogs,
                        List.of());
        ThreadCache cache =
                new ThreadCache(new LogContext(), 20_000, new MockStreamsMetrics(new Metrics()));
        context =
                new InternalMockProcessorContext<>(
                        manager.baseDir(), null, null, null, cache, config);
        context.setStateManger(manager);
        changelogs.forEach(context::addChangelogForStore);
        StartUp.open(manager, directory, store, context);
        process(0);
    }

    static Map<String, Object> with(Map<String, ?> settings, String key, Object value) {
        Map<String, Object> more = new HashMap<>(settings);
        more.put(key, value);
        return more;
    }

    static Path directoryIn(Path root) {
        return root.resolve("app/0_0");
    }

    /** Says that the writes which follow come from this offset of the input. */
    void process(long offset) {
        context.setRecordContext(
                new ProcessorRecordContext(0, offset, 0, "input", new RecordHeaders()));
    }

    void commit(long changelogOffset) {
        manager.updateChangelogOffsets(Map.of(CHANGELOG, changelogOffset));
        manager.commit();
    }

    void restore(List<ConsumerRecord<byte[], byte[]>> records) {
        StartUp.restore(manager, CHANGELOG, records);
    }

    /** Where Kafka would start to read the changelog. */
    long restoresFrom() {
        return manager.changelogOffsets().get(CHANGELOG);
    }

    long metric(String name) {
        return context.metrics().metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals(name))
                .mapToLong(metric -> ((Number) metric.getValue().metricValue()).longValue())
                .findAny()
                .orElseThrow();
    }

    /** The group and name of each metric of a window store. */
    List<String> gauges() {
        return context.metrics().metrics().keySet().stream()
                .filter(name -> STORE.equals(name.tags().get("sill-window-state-id")))
                .map(name -> name.group() + " " + name.name())
                .toList();
    }

    void awaitCheckpoints(long count) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        while (metric("checkpoints-total") < count) {
            assertThat(deadline - System.nanoTime()).as("time left for a checkpoint").isPositive();
            Thread.sleep(2);
        }
    }

    /** Copies the files as a crash would leave them. The store must be at rest. */
    Path crashInto(Path copy) throws IOException {
        ((SillStore) store).state().store().settle();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(root.relativize(file)));
            }
        }
        return copy;
    }

    @Override
    public void close() {
        manager.close();
    }
}
