package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** Seeded writes, restores, restarts and reads of every shape, against {@link TimedModel}. */
class TimedModelTest {
    private static final Duration RETENTION = Duration.ofSeconds(150);
    private static final Duration SIZE = Duration.ofSeconds(10);
    private static final int STEPS = 12_000;
    private static final int SMALL_BUDGET = 1 << 20;

    @TempDir Path directory;
    private Random random;
    private TimedModel model;
    private Task<?> task;
    private long now;
    private long offset;

    @AfterEach
    void close() {
        task.close();
    }

    @ParameterizedTest
    @CsvSource({
        "WINDOWS, 1, 1",
        "WINDOWS, 2, 256",
        "DUPLICATES, 3, 1",
        "DUPLICATES, 4, 256",
        "SESSIONS, 5, 1",
        "SESSIONS, 6, 256"
    })
    void matchesTheModel(Layout.Kind kind, long seed, int budgetMebibytes) {
        SillStore store =
                (SillStore)
                        (kind == Layout.Kind.SESSIONS
                                ? SillStores.sessionStore(Task.STORE, RETENTION).get()
                                : SillStores.windowStore(
                                                Task.STORE,
                                                RETENTION,
                                                SIZE,
                                                kind == Layout.Kind.DUPLICATES)
                                        .get());
        Map<String, Object> settings =
                Map.of(
                        SillConfig.MEMORY_BYTES,
                        budgetMebibytes << 20,
                        SillConfig.CHECKPOINT_INTERVAL_MS,
                        Long.MAX_VALUE);
        random = new Random(seed);
        model = new TimedModel(store.layout);
        task = new Task<>(directory, store, settings);
        long spilledBytes = 0;
        for (int step = 1; step <= STEPS; step++) {
            now += random.nextInt(100);
            if (random.nextInt(10) > 0) {
                write(store, step > STEPS / 3 && step < STEPS / 2);
            } else if (store instanceof SillSessionStore sessions) {
                check(sessions);
            } else {
                check((SillWindowStore) store);
            }
            if (step % (STEPS / 3) == 0) {
                spilledBytes += task.metric("spilled-bytes-total");
                task.commit(offset);
                task.close();
                task = new Task<>(directory, store, settings);
                assertThat(task.restoresFrom()).isEqualTo(offset + 1);
            }
        }
        if (budgetMebibytes << 20 == SMALL_BUDGET) {
            assertThat(spilledBytes).isGreaterThan(SMALL_BUDGET);
        }
    }

    /** Backward, Kafka 4.4 lets deletes in its cache through as null values, over any store. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mergesWithKafkasCacheWhereKeysArePrefixesOfOthers(boolean backward) {
        Duration retention = Duration.ofHours(1);
        WindowStore<Bytes, byte[]> cached =
                Stores.windowStoreBuilder(
                                SillStores.windowStore(Task.STORE, retention, SIZE, false),
                                Serdes.Bytes(),
                                Serdes.ByteArray())
                        .withCachingEnabled()
                        .withLoggingDisabled()
                        .build();
        random = new Random(7);
        model =
                new TimedModel(
                        Layout.window(
                                Task.STORE, DslStoreFormat.PLAIN, retention, SIZE, false, false));
        task = new Task<>(directory, cached, Map.of());
        for (int step = 1; step <= 3000; step++) {
            Bytes key = Text.randomKey(random);
            long time = random.nextInt(6) * 600_000L + random.nextInt(2);
            byte[] value = !backward && random.nextInt(4) == 0 ? null : Text.bytes("" + step);
            cached.put(key, value, time);
            model.write(key, time, 0, value);
            if (step % 100 == 0) {
                expect(
                        backward ? cached.backwardAll() : cached.all(),
                        model.select(null, null, row -> true, backward));
            }
        }
    }

    @Test
    void ordersKeysThatAreTooLongForAGroupOfTheirOwn() {
        SillWindowStore store =
                (SillWindowStore) SillStores.windowStore(Task.STORE, RETENTION, SIZE, false).get();
        model = new TimedModel(store.layout);
        task = new Task<>(directory, store, Map.of());
        for (int size = Entries.LAST_GROUP - 2; size < Entries.LAST_GROUP + 3; size++) {
            for (long time : new long[] {1, 50_000}) {
                store.put(Bytes.wrap(new byte[size]), new byte[1], time);
                model.write(Bytes.wrap(new byte[size]), time, 0, new byte[1]);
            }
        }
        expect(store.all(), model.select(null, null, row -> true, false));
        expect(store.backwardAll(), model.select(null, null, row -> true, true));
    }

    /** Mostly on a grid, so that rows are met again, and now and then at the edge of retention. */
    private long randomTime() {
        long back =
                random.nextInt(8) == 0
                        ? RETENTION.toMillis() - 1 + random.nextInt(3)
                        : random.nextInt(17) * SIZE.toMillis();
        return Math.max(0, now - now % SIZE.toMillis() - back);
    }

    private void write(SillStore store, boolean restores) {
        Bytes key = Text.randomKey(random);
        long time = randomTime();
        long start = Math.max(0, time - random.nextInt(3) * SIZE.toMillis());
        byte[] value = random.nextInt(5) == 0 ? null : Text.randomValue(random);
        byte[] logged = model.write(key, time, start, value);
        offset++;
        if (restores) {
            task.restore(
                    List.of(
                            new ConsumerRecord<>(
                                    Task.CHANGELOG.topic(), 0, offset, logged, value)));
        } else if (store instanceof SillSessionStore sessions) {
            sessions.put(new Windowed<>(key, new SessionWindow(start, time)), value);
        } else {
            ((SillWindowStore) store).put(key, value, time);
        }
    }

    private Bytes randomBound() {
        return random.nextInt(3) == 0 ? null : Text.randomKey(random);
    }

    private void check(SillWindowStore store) {
        Bytes key = Text.randomKey(random);
        long from = randomTime();
        long to = random.nextInt(4) == 0 ? Long.MAX_VALUE : randomTime();
        Predicate<Row> within = row -> row.time() >= from && row.time() <= to;
        boolean backward = random.nextBoolean();
        expectValue(
                store.fetch(key, from), model.select(key, key, row -> row.time() == from, true));
        assertThat(
                        Text.rows(
                                backward
                                        ? store.backwardFetch(key, from, to)
                                        : store.fetch(key, from, to)))
                .isEqualTo(
                        model.select(key, key, within, backward).stream()
                                .map(row -> Text.row(row.time(), row.value()))
                                .toList());
        if (random.nextInt(5) == 0) {
            Bytes first = randomBound();
            Bytes last = randomBound();
            expect(
                    backward
                            ? store.backwardFetch(first, last, from, to)
                            : store.fetch(first, last, from, to),
                    model.select(first, last, within, backward));
        } else if (random.nextInt(30) == 0) {
            expect(
                    backward ? store.backwardFetchAll(from, to) : store.fetchAll(from, to),
                    model.select(null, null, within, backward));
            expect(
                    backward ? store.backwardAll() : store.all(),
                    model.select(null, null, row -> true, backward));
        }
    }

    private void check(SillSessionStore store) {
        Bytes key = Text.randomKey(random);
        long end = randomTime();
        long start = random.nextBoolean() ? end : randomTime();
        Predicate<Row> within = row -> row.time() >= end && row.tag() <= start;
        boolean backward = random.nextBoolean();
        expectValue(
                store.fetchSession(key, start, end),
                model.select(key, key, row -> row.time() == end && row.tag() == start, false));
        expect(
                backward
                        ? store.backwardFindSessions(key, end, start)
                        : store.findSessions(key, end, start),
                model.select(key, key, within, backward));
        expect(
                backward ? store.backwardFetch(key) : store.fetch(key),
                model.select(key, key, row -> true, backward));
        if (random.nextInt(5) == 0) {
            Bytes first = randomBound();
            Bytes last = randomBound();
            expect(
                    backward
                            ? store.backwardFindSessions(first, last, end, start)
                            : store.findSessions(first, last, end, start),
                    model.select(first, last, within, backward));
        }
    }

    private void expect(KeyValueIterator<Windowed<Bytes>, byte[]> found, List<Row> rows) {
        assertThat(Text.rows(found)).isEqualTo(model.describe(rows));
    }

    private static void expectValue(byte[] found, List<Row> rows) {
        assertThat(found).isEqualTo(rows.isEmpty() ? null : rows.get(0).value());
    }
}
