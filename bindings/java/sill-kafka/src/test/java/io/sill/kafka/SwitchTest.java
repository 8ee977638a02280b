package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.internal.NativePool;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.OffsetCheckpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One state directory, under RocksDB and Sill in turn, or under stores of different shapes. */
class SwitchTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Map<String, Object> UNLOGGED = Map.of(Task.UNLOGGED, true);

    @TempDir Path directory;

    private static StateStore rocksDb(boolean windows) {
        return windows
                ? Stores.persistentWindowStore(Task.STORE, HOUR, HOUR, false).get()
                : Stores.persistentKeyValueStore(Task.STORE).get();
    }

    private static StateStore sill(boolean windows) {
        return windows
                ? SillStores.windowStore(Task.STORE, HOUR, HOUR, false).get()
                : SillStores.keyValueStore(Task.STORE).get();
    }

    /** Checks where the store starts, and then adds a row at the given offset. */
    @SuppressWarnings("unchecked")
    private void run(StateStore store, Map<String, ?> settings, Long foundOffset, long offset) {
        try (Task<?> task = new Task<>(directory, store, settings)) {
            List<String> found;
            if (store instanceof WindowStore) {
                found = Text.values(((WindowStore<Bytes, byte[]>) store).all());
                ((WindowStore<Bytes, byte[]>) store).put(Text.key("k"), Text.bytes("" + offset), 0);
            } else {
                found = Text.values(((KeyValueStore<Bytes, byte[]>) store).all());
                ((KeyValueStore<Bytes, byte[]>) store).put(Text.key("k"), Text.bytes("" + offset));
            }
            assertThat(found)
                    .isEqualTo(foundOffset == null ? List.of() : List.of("" + foundOffset));
            if (!settings.containsKey(Task.UNLOGGED)) {
                assertThat(task.restoresFrom())
                        .isEqualTo(foundOffset == null ? 0 : foundOffset + 1);
            }
            task.commit(offset);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void eachSwitchStartsEmptyAndWithoutOffsets(boolean windows, boolean exactlyOnce) {
        Map<String, Object> settings = exactlyOnce ? Task.EXACTLY_ONCE : Map.of();
        run(rocksDb(windows), settings, null, 10);
        run(sill(windows), settings, null, 20);
        run(sill(windows), settings, 20L, 30);
        run(rocksDb(windows), settings, null, 40);
        run(sill(windows), settings, null, 50);
    }

    @Test
    void theOffsetsOfAnOldCheckpointFileAreNotTaken() throws IOException {
        File legacy = Task.directoryIn(directory).resolve(".checkpoint").toFile();
        run(rocksDb(false), Map.of(), null, 10);
        new OffsetCheckpoint(legacy).write(Map.of(Task.CHANGELOG, 10L));
        run(sill(false), Map.of(), null, 20);
        assertThat(legacy).doesNotExist();
        new OffsetCheckpoint(legacy).write(Map.of(Task.CHANGELOG, 99L));
        run(sill(false), Map.of(), 20L, 30);
    }

    @Test
    void oldOffsetsGoWithRocksDbsFilesThoughTheTaskNeverStarts() throws IOException {
        OffsetCheckpoint legacy =
                new OffsetCheckpoint(Task.directoryIn(directory).resolve(".checkpoint").toFile());
        TopicPartition other = new TopicPartition("another-store", 0);
        run(rocksDb(false), Map.of(), null, 10);
        legacy.write(Map.of(Task.CHANGELOG, 10L, other, 7L));
        try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN)) {
            Layout layout = Layout.keyValue(Task.STORE, DslStoreFormat.PLAIN);
            new StoreDirectory(Task.directoryIn(directory), layout, Task.CHANGELOG.topic())
                    .open(pool)
                    .store()
                    .close();
        }
        assertThat(legacy.read()).isEqualTo(Map.of(other, 7L));
        run(rocksDb(false), Map.of(), null, 20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rocksDbsOnlyCopyIsNeitherDeletedNorPassedOver(boolean windows) {
        run(rocksDb(windows), UNLOGGED, null, 10);
        assertThatThrownBy(() -> run(sill(windows), UNLOGGED, null, 20))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("RocksDB", "no changelog");
        run(rocksDb(windows), UNLOGGED, 10L, 30);
    }

    @Test
    void anotherFormatIsRebuiltOrRefused() {
        run(sill(false), Map.of(), null, 10);
        run(SillStores.timestampedKeyValueStore(Task.STORE).get(), Map.of(), null, 20);
        assertThatThrownBy(() -> run(sill(false), UNLOGGED, null, 30))
                .hasMessageContainingAll("TIMESTAMPED", "PLAIN");
        run(SillStores.timestampedKeyValueStore(Task.STORE).get(), Map.of(), 20L, 40);
    }

    private Task<WindowStore<Bytes, byte[]>> retaining(
            Duration retention, Map<String, ?> settings) {
        return new Task<>(
                directory,
                SillStores.windowStore(Task.STORE, retention, Duration.ofSeconds(1), false).get(),
                settings);
    }

    @Test
    void aLongerRetentionKeepsTheStateAndTakesOlderRows() {
        try (var task = retaining(HOUR, Map.of())) {
            task.store.put(Text.key("k"), Text.bytes("new"), 2 * HOUR.toMillis());
            task.commit(1);
        }
        try (var task = retaining(HOUR.multipliedBy(2), Map.of())) {
            task.store.put(Text.key("k"), Text.bytes("expired"), 0);
            task.store.put(Text.key("k"), Text.bytes("old"), 1);
            assertThat(Text.values(task.store.all())).containsExactly("old", "new");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void aVeryDifferentRetentionRebuildsTheStore(int minutes) {
        run(sill(true), Map.of(), null, 10);
        try (var task = retaining(Duration.ofMinutes(minutes), Map.of())) {
            assertThat(task.restoresFrom()).isZero();
            assertThat(Text.values(task.store.all())).isEmpty();
        }
    }

    @Test
    void aFarShorterRetentionDeletesRowsThatCannotBeRebuilt() {
        Duration year = Duration.ofDays(365);
        try (var task = retaining(year, UNLOGGED)) {
            task.store.put(Text.key("k"), Text.bytes("old"), 0);
        }
        try (var task = retaining(HOUR, UNLOGGED)) {
            task.store.put(Text.key("k"), Text.bytes("new"), 2 * HOUR.toMillis());
        }
        try (var task = retaining(year, UNLOGGED)) {
            assertThat(Text.values(task.store.all())).containsExactly("new");
        }
    }
}
