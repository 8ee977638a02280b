package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What a crash, a close and a corrupt task leave, and that it goes with its offsets. */
class RecoveryTest {
    private static final Bytes KEY = Text.key("key");
    private static final Map<String, Object> AT_ONCE =
            Task.with(Task.EXACTLY_ONCE, SillConfig.CHECKPOINT_INTERVAL_MS, 0);
    private static final Map<String, Object> SELDOM =
            Task.with(Task.EXACTLY_ONCE, SillConfig.CHECKPOINT_INTERVAL_MS, 3_600_000);

    @TempDir Path directory;

    private Task<KeyValueStore<Bytes, byte[]>> open(String root, Map<String, ?> settings) {
        return new Task<>(
                directory.resolve(root), SillStores.keyValueStore(Task.STORE).get(), settings);
    }

    private static void put(Task<KeyValueStore<Bytes, byte[]>> task, long offset) {
        task.process(offset);
        task.store.put(KEY, Text.bytes("" + offset));
    }

    private void expectStateAt(String root, long offset) {
        try (var task = open(root, SELDOM)) {
            assertThat(task.restoresFrom()).isEqualTo(offset + 1);
            assertThat(Text.values(task.store.all())).containsExactly("" + offset);
            assertThat(task.store.getPosition())
                    .isEqualTo(Position.emptyPosition().withComponent("input", 0, offset));
        }
    }

    @Test
    void aCrashLeavesTheCommitAndNoneOfTheSpillsAfterIt() throws Exception {
        try (var task = open("live", Task.with(AT_ONCE, SillConfig.MEMORY_BYTES, 1 << 20))) {
            put(task, 5);
            task.commit(5);
            put(task, 6);
            for (int i = 0; i < 3000; i++) {
                task.store.put(Text.key("" + i), new byte[1000]);
            }
            task.awaitCheckpoints(1);
            assertThat(task.metric("pool-memory-bytes")).isLessThan(2 << 20);
            task.crashInto(directory.resolve("crashed"));
        }
        expectStateAt("crashed", 5);
        expectStateAt("live", 5);
    }

    @Test
    void commitsWriteNothingUntilTheirTimeAndTheCloseSavesTheLast() {
        try (var task = open("live", SELDOM)) {
            for (long offset = 0; offset <= 1000; offset++) {
                put(task, offset);
                task.commit(offset);
            }
            assertThat(task.metric("checkpoints-total")).isZero();
            assertThat(task.metric("spilled-bytes-total")).isZero();
        }
        expectStateAt("live", 1000);
    }

    @Test
    void theLastCommitBecomesDurableThoughNoneFollows() throws Exception {
        try (var task =
                open(
                        "live",
                        Task.with(Task.EXACTLY_ONCE, SillConfig.CHECKPOINT_INTERVAL_MS, 200))) {
            put(task, 1);
            task.commit(1);
            task.awaitCheckpoints(1);
            put(task, 2);
            task.commit(2);
            task.awaitCheckpoints(2);
            task.crashInto(directory.resolve("crashed"));
        }
        expectStateAt("crashed", 2);
    }

    @Test
    void theTimerNeverSavesWritesThatFollowedTheCommit() throws Exception {
        try (var task =
                open(
                        "live",
                        Task.with(Task.EXACTLY_ONCE, SillConfig.CHECKPOINT_INTERVAL_MS, 100))) {
            // Whether or not the first commit is due, the second is left to the timer.
            synchronized (((SillStore) task.store).state()) {
                put(task, 1);
                task.commit(1);
                put(task, 2);
                task.commit(2);
                put(task, 3);
            }
            Thread.sleep(300);
        }
        try (var task = open("live", SELDOM)) {
            long offset = task.restoresFrom() - 1;
            assertThat(Text.of(task.store.get(KEY))).isEqualTo(offset < 0 ? null : "" + offset);
        }
    }

    @Test
    void aStoreWithoutAChangelogKeepsExactlyItsLastCommitAtADirtyClose() {
        Map<String, Object> unlogged = Task.with(SELDOM, Task.UNLOGGED, true);
        try (var task = open("live", unlogged)) {
            for (long offset = 1; offset <= 20; offset++) {
                put(task, offset);
                task.commit(offset);
            }
            put(task, 21);
        }
        try (var task = open("live", unlogged)) {
            assertThat(Text.values(task.store.all())).containsExactly("20");
        }
    }

    /** A standby, or a global store, only ever restores and commits. */
    @Test
    void aStandbyIsCheckpointedAndQueried() throws Exception {
        try (var task = open("live", AT_ONCE)) {
            task.restore(
                    List.of(new ConsumerRecord<>("changelog", 0, 8, KEY.get(), Text.bytes("8"))));
            task.manager.commit();
            task.restore(
                    List.of(new ConsumerRecord<>("changelog", 0, 9, KEY.get(), Text.bytes("9"))));
            assertThat(Text.of(task.store.readOnly(IsolationLevel.READ_COMMITTED).get(KEY)))
                    .isEqualTo("9");
            task.awaitCheckpoints(1);
            task.crashInto(directory.resolve("crashed"));
        }
        try (var task = open("crashed", SELDOM)) {
            assertThat(task.restoresFrom()).isEqualTo(9);
            assertThat(Text.values(task.store.all())).containsExactly("8");
        }
    }

    @Test
    void aRestoreIsSavedBeforeTheFirstWrite() {
        try (var task = open("live", SELDOM)) {
            task.restore(
                    List.of(new ConsumerRecord<>("changelog", 0, 8, KEY.get(), Text.bytes("8"))));
            task.manager.commit();
            put(task, 9);
        }
        try (var task = open("live", SELDOM)) {
            assertThat(task.restoresFrom()).isEqualTo(9);
            assertThat(Text.values(task.store.all())).containsExactly("8");
        }
    }

    @Test
    void aCorruptStoreStartsEmpty() {
        try (var task = open("live", AT_ONCE)) {
            put(task, 1);
            task.commit(1);
            put(task, 2);
            task.store.commit(Map.of());
        }
        try (var task = open("live", AT_ONCE)) {
            assertThat(task.restoresFrom()).isZero();
            assertThat(Text.values(task.store.all())).isEmpty();
        }
    }

    @Test
    void aStoreWithoutAChangelogKeepsAllAtItsClose() {
        Map<String, Object> unlogged = Map.of(Task.UNLOGGED, true);
        try (var task = open("live", unlogged)) {
            put(task, 1);
        }
        try (var task = open("live", unlogged)) {
            assertThat(Text.values(task.store.all())).containsExactly("1");
        }
    }

    @Test
    void aFailedCheckpointIsReported() throws IOException {
        var task = open("live", SELDOM);
        put(task, 1);
        task.commit(1);
        Utils.delete(Task.directoryIn(directory.resolve("live")).resolve("sill").toFile());
        assertThatThrownBy(task::close)
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("checkpoint", "sill/store");
        assertThat(task.store.isOpen()).isFalse();
    }

    @Test
    void duplicatesSurviveAChangelogWhoseNumbersStartAgain() {
        Duration minute = Duration.ofMinutes(1);
        WindowStore<Bytes, byte[]> store =
                SillStores.windowStore(Task.STORE, minute, minute, true).get();
        try (var task = new Task<>(directory, store, SELDOM)) {
            store.put(KEY, Text.bytes("a"), 7);
            task.commit(0);
        }
        try (var task = new Task<>(directory, store, SELDOM)) {
            byte[] logged = ByteBuffer.allocate(15).put(KEY.get()).putLong(7).putInt(1).array();
            task.restore(List.of(new ConsumerRecord<>("changelog", 0, 1, logged, Text.bytes("b"))));
            store.put(KEY, Text.bytes("c"), 7);
            assertThat(Text.values(store.fetch(KEY, 7, 7))).containsExactly("a", "b", "c");
        }
    }
}
