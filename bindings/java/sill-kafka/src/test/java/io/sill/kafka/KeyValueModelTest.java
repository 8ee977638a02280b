package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

class KeyValueModelTest {
    @TempDir Path directory;
    private final TreeMap<Bytes, byte[]> model = new TreeMap<>();
    private final KeyValueStore<Bytes, byte[]> store = SillStores.keyValueStore(Task.STORE).get();

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 256"})
    void matchesASortedMap(long seed, int budgetMebibytes) {
        Random random = new Random(seed);
        try (Task<?> task =
                new Task<>(
                        directory, store, Map.of(SillConfig.MEMORY_BYTES, budgetMebibytes << 20))) {
            for (int step = 0; step < 20_000; step++) {
                Bytes key = Text.randomKey(random);
                byte[] value = Text.randomValue(random);
                switch (random.nextInt(8)) {
                    case 0 -> assertThat(store.delete(key)).isEqualTo(model.remove(key));
                    case 1 -> assertThat(store.get(key)).isEqualTo(model.get(key));
                    case 2 ->
                            assertThat(store.putIfAbsent(key, value))
                                    .isEqualTo(model.putIfAbsent(key, value));
                    case 3 -> {
                        model.put(key, value);
                        task.restore(
                                List.of(
                                        new ConsumerRecord<>(
                                                "changelog", 0, step, key.get(), value)));
                    }
                    default -> {
                        model.put(key, value);
                        store.put(key, value);
                    }
                }
                if (step % 400 == 0) {
                    checkScans(key, Text.randomKey(random));
                }
            }
            assertThat(task.metric("spilled-bytes-total") > 0).isEqualTo(budgetMebibytes == 1);
        }
    }

    private void checkScans(Bytes one, Bytes other) {
        Bytes from = Collections.min(List.of(one, other));
        Bytes to = Collections.max(List.of(one, other));
        expect(store.range(from, to), model.subMap(from, true, to, true));
        expect(store.reverseRange(from, to), model.subMap(from, true, to, true).descendingMap());
        expect(store.range(null, from), model.headMap(from, true));
        expect(store.reverseRange(to, null), model.tailMap(to, true).descendingMap());
        TreeMap<Bytes, byte[]> prefixed = new TreeMap<>(model);
        int size = one.get().length;
        prefixed.keySet()
                .removeIf(
                        key ->
                                key.get().length < size
                                        || !Arrays.equals(key.get(), 0, size, one.get(), 0, size));
        expect(store.prefixScan(one.get(), new ByteArraySerializer()), prefixed);
    }

    @Test
    void canBeEmptiedByALoopOverIt() {
        try (var task = new Task<>(directory, store, Map.of())) {
            for (int i = 0; i < 1000; i++) {
                store.put(Text.key("" + i), new byte[1]);
            }
            assertThat(store.approximateNumEntries()).isEqualTo(1000);
            try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
                all.forEachRemaining(row -> task.store.put(row.key, null));
            }
            assertThat(store.approximateNumEntries()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, READ_UNCOMMITTED", "true, READ_UNCOMMITTED", "false, READ_COMMITTED"})
    void aLoopThatMovesRowsAheadOfItselfSeesEachOnce(boolean backward, IsolationLevel level) {
        try (var task = new Task<>(directory, store, Task.EXACTLY_ONCE)) {
            ReadOnlyKeyValueStore<Bytes, byte[]> view = store.readOnly(level);
            assertThat(view.get(Text.key("absent"))).isNull();
            for (int i = 0; i < 1000; i++) {
                model.put(Text.key("m" + i), Text.bytes("" + i));
            }
            model.forEach(store::put);
            task.commit(0);
            store.put(Text.key("m0"), Text.bytes("0"));
            List<Bytes> seen = new ArrayList<>();
            try (KeyValueIterator<Bytes, byte[]> all = backward ? view.reverseAll() : view.all()) {
                while (all.hasNext() && seen.size() <= model.size()) {
                    KeyValue<Bytes, byte[]> row = all.next();
                    seen.add(row.key);
                    store.delete(row.key);
                    store.put(Text.key((backward ? "a" : "z") + seen.size()), row.value);
                    if (seen.size() % 100 == 0) {
                        task.commit(seen.size());
                    }
                }
            }
            assertThat(seen)
                    .containsExactlyElementsOf(
                            backward ? model.descendingKeySet() : model.keySet());
        }
    }

    private static void expect(KeyValueIterator<Bytes, byte[]> found, Map<Bytes, byte[]> rows) {
        assertThat(Text.rows(found))
                .isEqualTo(
                        rows.entrySet().stream()
                                .map(row -> Text.row(row.getKey(), row.getValue()))
                                .toList());
    }
}
