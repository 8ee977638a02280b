package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.TestableKeyedStateBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

class TtlCleanupTest {
    private static final int KEYS = 3000;
    private static final StringSerializer TEXT = StringSerializer.INSTANCE;

    @RegisterExtension final Slot slot = new Slot();
    @TempDir Path directory;

    private final ValueStateDescriptor<String> value = new ValueStateDescriptor<>("value", TEXT);
    private final ListStateDescriptor<String> list = new ListStateDescriptor<>("list", TEXT);
    private final MapStateDescriptor<String, String> map =
            new MapStateDescriptor<>("map", TEXT, TEXT);

    /** Expired entries show until they are removed, which is how the tests see the cleanup. */
    private static StateTtlConfig.Builder ttl() {
        return StateTtlConfig.newBuilder(Duration.ofMillis(100)).returnExpiredIfNotCleanedUp();
    }

    private void enable(StateTtlConfig.Builder ttl) {
        List.of(value, list, map).forEach(descriptor -> descriptor.enableTimeToLive(ttl.build()));
    }

    private void write(KeyedStateBackend<String> backend, int keys, String text) throws Exception {
        for (int key = 0; key < keys; key++) {
            Slot.stateOf(backend, "" + key, value).update(text);
            Slot.stateOf(backend, "" + key, list).add(text);
            Slot.stateOf(backend, "" + key, map).put(text, key == 0 ? null : text);
        }
    }

    /** Records go by, and touch no state. */
    private void idle(KeyedStateBackend<String> backend, long until) {
        slot.now = until;
        IntStream.range(0, 2 * KEYS).forEach(record -> backend.setCurrentKey("other"));
    }

    private static int entriesOf(KeyedStateBackend<?> backend) {
        return ((TestableKeyedStateBackend<?>) backend).numKeyValueStateEntries();
    }

    @Test
    void removesWhatNobodyReadsAndNothingElse() throws Exception {
        enable(ttl());
        var backend = slot.open();
        write(backend, KEYS, "old");
        slot.now = 60;
        write(backend, 10, "new");
        idle(backend, 99);
        assertThat(slot.gauge("expiredEntries")).isZero();

        idle(backend, 120);
        assertThat(entriesOf(backend)).isEqualTo(3 * 10);
        assertThat(slot.gauge("expiredEntries")).isEqualTo(3 * KEYS - 10);
        assertThat(Slot.stateOf(backend, "1", value).value()).isEqualTo("new");
        assertThat(Slot.stateOf(backend, "1", list).get()).containsExactly("new");
        assertThat(Slot.stateOf(backend, "1", map).keys()).containsExactly("new");

        idle(backend, 170);
        assertThat(entriesOf(backend)).isZero();
    }

    @Test
    void removesRestoredEntriesFromLaterCheckpoints() throws Exception {
        enable(ttl());
        JobManager manager = new JobManager(directory);
        var backend = slot.open();
        write(backend, KEYS, "old");
        KeyedStateHandle full = manager.checkpoint(backend);
        var restored = slot.open(full);
        write(restored, 1, "old");
        idle(restored, 100);
        assertThat(entriesOf(slot.open(manager.checkpoint(restored)))).isZero();
    }

    @Test
    void leavesAStateThatAsksForNoCleanup() throws Exception {
        enable(ttl().disableCleanupInBackground());
        var backend = slot.open();
        write(backend, KEYS, "old");
        idle(backend, 1000);
        assertThat(entriesOf(backend)).isEqualTo(3 * KEYS);
    }

    @Test
    void aNullInAMapSurvivesGainingAndLosingATtl() throws Exception {
        JobManager manager = new JobManager(directory);
        var backend = slot.open();
        Slot.stateOf(backend, "key", map).put("null", null);
        var withTtl = new MapStateDescriptor<>("map", TEXT, TEXT);
        withTtl.enableTimeToLive(ttl().build());
        for (var descriptor : List.of(withTtl, map)) {
            backend = slot.open(manager.checkpoint(backend));
            MapState<String, String> state = Slot.stateOf(backend, "key", descriptor);
            assertThat(state.contains("null")).isTrue();
            assertThat(state.get("null")).isNull();
        }
    }
}
