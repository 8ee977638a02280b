package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Interactive queries: of both versions, from other threads, and at both isolation levels. */
class QueryTest {
    private static final Bytes KEY = Text.key("key");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final QueryConfig LATEST =
            new QueryConfig(false, IsolationLevel.READ_UNCOMMITTED);
    private static final QueryConfig COMMITTED =
            new QueryConfig(false, IsolationLevel.READ_COMMITTED);
    private static final Map<String, Object> READS_COMMITTED =
            Task.with(
                    Task.EXACTLY_ONCE,
                    StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG,
                    "READ_COMMITTED");

    @TempDir Path directory;

    private static Position at(long offset) {
        return Position.emptyPosition().withComponent("input", 0, offset);
    }

    private static <R> R ask(StateStore store, Query<R> query, QueryConfig config) {
        return store.query(query, PositionBound.unbounded(), config).getResult();
    }

    private static WindowStore<Bytes, byte[]> windows() {
        return SillStores.windowStore(Task.STORE, HOUR, HOUR, false).get();
    }

    @Test
    void keysAndRangesAreAnsweredOnceThePositionIsReached() {
        try (var task =
                new Task<>(directory, SillStores.keyValueStore(Task.STORE).get(), Map.of())) {
            task.process(7);
            task.store.put(Text.key("a"), Text.bytes("1"));
            task.store.put(KEY, Text.bytes("2"));
            KeyQuery<Bytes, byte[]> query = KeyQuery.withKey(KEY);
            QueryResult<byte[]> result = task.store.query(query, PositionBound.at(at(7)), LATEST);
            assertThat(Text.of(result.getResult())).isEqualTo("2");
            assertThat(result.getPosition()).isEqualTo(at(7));
            assertThat(task.store.query(query, PositionBound.at(at(8)), LATEST).getFailureReason())
                    .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
            assertThat(
                            Text.values(
                                    ask(
                                            task.store,
                                            RangeQuery.<Bytes, byte[]>withNoBounds()
                                                    .withDescendingKeys(),
                                            LATEST)))
                    .containsExactly("2", "1");
        }
    }

    @Test
    void windowsAndSessionsAreAnsweredAtEitherLevel() {
        Instant end = Instant.ofEpochMilli(9);
        try (var task = new Task<>(directory.resolve("windows"), windows(), READS_COMMITTED)) {
            task.store.put(KEY, Text.bytes("1"), 1);
            task.commit(0);
            // It expires the committed window, but not for those who read that.
            task.store.put(KEY, Text.bytes("2"), 2 * HOUR.toMillis());
            WindowKeyQuery<Bytes, byte[]> ofKey =
                    WindowKeyQuery.withKeyAndWindowStartRange(KEY, Instant.EPOCH, end);
            WindowRangeQuery<Bytes, byte[]> ofAll =
                    WindowRangeQuery.withWindowStartRange(
                            Instant.EPOCH, Instant.EPOCH.plus(HOUR).plus(HOUR));
            assertThat(Text.values(ask(task.store, ofKey, COMMITTED))).containsExactly("1");
            assertThat(Text.values(ask(task.store, ofKey, LATEST))).isEmpty();
            assertThat(Text.values(ask(task.store, ofAll, COMMITTED))).containsExactly("1");
            assertThat(Text.values(ask(task.store, ofAll, LATEST))).containsExactly("2");
        }
        try (var task =
                new Task<>(
                        directory.resolve("sessions"),
                        SillStores.sessionStore(Task.STORE, HOUR).get(),
                        READS_COMMITTED)) {
            task.store.put(new Windowed<>(KEY, new SessionWindow(1, 2)), Text.bytes("1"));
            WindowRangeQuery<Bytes, byte[]> query = WindowRangeQuery.withKey(KEY);
            assertThat(Text.values(ask(task.store, query, COMMITTED))).isEmpty();
            assertThat(Text.values(ask(task.store, query, LATEST))).containsExactly("1");
        }
    }

    @Test
    void anUnexpectedCommittedReadIsRefusedUntilTheNextCommit() {
        try (var task =
                new Task<>(
                        directory, SillStores.keyValueStore(Task.STORE).get(), Task.EXACTLY_ONCE)) {
            KeyQuery<Bytes, byte[]> query = KeyQuery.withKey(KEY);
            task.process(1);
            task.store.put(KEY, Text.bytes("1"));
            assertThat(
                            task.store
                                    .query(query, PositionBound.unbounded(), COMMITTED)
                                    .getFailureReason())
                    .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
            assertThatThrownBy(() -> task.store.readOnly(IsolationLevel.READ_COMMITTED).get(KEY))
                    .isInstanceOf(InvalidStateStoreException.class);
            task.commit(1);
            task.process(2);
            task.store.put(KEY, Text.bytes("2"));
            QueryResult<byte[]> result =
                    task.store.query(query, PositionBound.unbounded(), COMMITTED);
            assertThat(Text.of(result.getResult())).isEqualTo("1");
            assertThat(result.getPosition()).isEqualTo(at(1));
        }
    }

    @Test
    void positionsAreRestoredFromTheChangelogsHeaders() {
        Map<String, Object> settings =
                Map.of(StreamsConfig.InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, true);
        try (var task =
                new Task<>(directory, SillStores.keyValueStore(Task.STORE).get(), settings)) {
            ConsumerRecord<byte[], byte[]> record =
                    new ConsumerRecord<>("changelog", 0, 0, KEY.get(), new byte[1]);
            record.headers()
                    .add(
                            ChangelogRecordDeserializationHelper
                                    .CHANGELOG_VERSION_HEADER_RECORD_CONSISTENCY)
                    .add(
                            ChangelogRecordDeserializationHelper.CHANGELOG_POSITION_HEADER_KEY,
                            org.apache.kafka.streams.state.internals.PositionSerde.serialize(at(42))
                                    .array());
            task.restore(List.of(record));
            assertThat(task.store.getPosition()).isEqualTo(at(42));
        }
    }

    /** Each round rewrites every row: first as "dirty", then with its number, and then commits. */
    @ParameterizedTest
    @EnumSource(IsolationLevel.class)
    void anotherThreadSeesEveryRowOnceWhileTheyAreRewritten(IsolationLevel level) throws Exception {
        Map<String, Object> settings = new HashMap<>(READS_COMMITTED);
        settings.putAll(
                Map.of(SillConfig.MEMORY_BYTES, 1 << 20, SillConfig.CHECKPOINT_INTERVAL_MS, 20));
        AtomicInteger committedRound = new AtomicInteger();
        AtomicInteger scans = new AtomicInteger();
        CompletableFuture<Void> reading;
        try (var task = new Task<>(directory, windows(), settings)) {
            writeRound(task, 0);
            ReadOnlyWindowStore<Bytes, byte[]> view = task.store.readOnly(level);
            reading =
                    CompletableFuture.runAsync(
                            () -> {
                                for (; ; scans.incrementAndGet()) {
                                    int round = committedRound.get();
                                    List<String> values = Text.values(view.all());
                                    if (task.store.isOpen()) {
                                        assertThat(values)
                                                .hasSize(600)
                                                .allMatch(
                                                        value ->
                                                                value.startsWith("dirty")
                                                                        ? level
                                                                                == IsolationLevel
                                                                                        .READ_UNCOMMITTED
                                                                        : Integer.parseInt(
                                                                                        value
                                                                                                .trim())
                                                                                >= round);
                                    }
                                }
                            },
                            work -> new Thread(work).start());
            while (!reading.isDone() && (scans.get() < 10 || committedRound.get() < 20)) {
                writeRound(task, committedRound.get() + 1);
                committedRound.incrementAndGet();
            }
            assertThat(task.metric("spilled-bytes-total")).isPositive();
        }
        assertThatThrownBy(reading::get)
                .hasCauseInstanceOf(InvalidStateStoreException.class)
                .hasMessageContaining("closed");
    }

    private static void writeRound(Task<WindowStore<Bytes, byte[]>> task, int round) {
        for (String value : List.of("dirty", "" + round)) {
            for (int row = 0; row < 600; row++) {
                task.store.put(
                        Text.key("" + row / 3),
                        Text.bytes(value + " ".repeat(2000)),
                        row % 3 * 1_000_000);
            }
        }
        task.commit(round);
    }
}
