package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.internal.NativePool;
import io.sill.internal.NativeStore;

import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.function.FunctionWithException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

class ResourcesTest {
    private static final ValueStateDescriptor<byte[]> VALUE =
            new ValueStateDescriptor<>("value", BytePrimitiveArraySerializer.INSTANCE);

    @RegisterExtension final Slot slot = new Slot();
    @TempDir Path directory;
    private final Random random = new Random(1);

    private byte[] noise(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    private CheckpointableKeyedStateBackend<String> open(String... options) throws Exception {
        return slot.open(Slot.sill(options), Slot.GROUPS, Slot.ALL_GROUPS, List.of());
    }

    @Test
    void aSlotsBackendsShareItsManagedMemoryAndGiveItBack() throws Exception {
        MemoryManager memory = slot.environment.getMemoryManager();
        var first = open();
        var second = open();
        assertThat(Slot.sill().useManagedMemory()).isTrue();
        assertThat(memory.availableMemory()).isZero();
        for (int key = 0; key < 40_000; key++) {
            Slot.stateOf(key % 2 == 0 ? first : second, "" + key, VALUE).update(noise(500));
        }
        NativePool pool = ((SillKeyedStateBackend<?>) first).workspace().memory().pool();
        assertThat(pool.stats().memoryBytesPeak())
                .isBetween(slot.gauge("poolBudgetBytes") / 2, Slot.MANAGED_BYTES);

        first.dispose();
        assertThat(memory.availableMemory()).isZero();
        assertThat(Slot.stateOf(second, "1", VALUE).value()).hasSize(500);
        second.dispose();
        assertThat(memory.verifyEmpty()).isTrue();
    }

    @Test
    void aFixedBudgetLeavesManagedMemoryAlone() throws Exception {
        String[] options = {SillOptions.FIXED_MEMORY_PER_SLOT.key(), "40m"};
        open(options);
        assertThat(Slot.sill(options).useManagedMemory()).isFalse();
        assertThat(slot.environment.getMemoryManager().verifyEmpty()).isTrue();
        assertThat(slot.gauge("poolBudgetBytes")).isEqualTo(32 << 20);
    }

    @Test
    void hasTheGaugesThatReleasesHave() throws Exception {
        open();
        assertThat(slot.gauges.keySet())
                .containsExactlyInAnyOrderElementsOf(
                        Files.readAllLines(Path.of("../api/sill-flink-gauges.txt")));
    }

    @Test
    void gaugesFollowTheStoreAndOutliveIt() throws Exception {
        var backend = open();
        assertThat(slot.gauge("diskBytes")).isZero();
        for (int key = 0; key < 30_000; key++) {
            Slot.stateOf(backend, "" + key % 10_000, VALUE).update(noise(500));
        }
        NativeStore store = Slot.storeOf(backend);
        store.settle();
        NativeStore.Stats stats = store.stats();
        assertThat(
                        Stream.of(
                                        "memoryBytes",
                                        "diskBytes",
                                        "files",
                                        "spills",
                                        "spilledBytes",
                                        "merges",
                                        "mergedBytes")
                                .map(slot::gauge))
                .containsExactly(
                        stats.memoryBytes(),
                        stats.diskBytes(),
                        stats.files(),
                        stats.spills(),
                        stats.spilledBytes(),
                        stats.merges(),
                        stats.mergedBytes());
        // A store also counts the room that it has reserved for sorting, and its pool does not.
        assertThat(slot.gauge("poolMemoryBytes"))
                .isBetween(stats.memoryBytes() / 2, Slot.MANAGED_BYTES);
        assertThat(slot.gauge("spilledBytes")).isGreaterThan(10_000_000);
        long diskBytes = slot.gauge("diskBytes");
        assertThat(diskBytes).isBetween(3_000_000L, JobManager.bytesIn(store.directory()));
        backend.dispose();
        assertThat(slot.gauge("diskBytes")).isEqualTo(diskBytes);
    }

    @Test
    void usesALocalDirectoryThatWorksAndClearsIt() throws Exception {
        Path broken = Files.createFile(directory.resolve("file"));
        Path local = directory.resolve("local");
        var backend = open(SillOptions.LOCAL_DIRECTORIES.key(), broken + ", file://" + local);
        assertThat(Slot.storeOf(backend).directory()).startsWith(local);
        backend.dispose();
        backend.dispose();
        assertThat(local).isEmptyDirectory();
        assertThatThrownBy(() -> open(SillOptions.LOCAL_DIRECTORIES.key(), broken.toString()))
                .hasMessageContaining(broken.toString());
    }

    @Test
    void refusesBadOptionsByName() {
        for (var option :
                List.of(
                        SillOptions.WORKERS,
                        SillOptions.TRANSFER_THREADS,
                        SillOptions.FIXED_MEMORY_PER_SLOT,
                        SillOptions.MAPPED_MEMORY_PER_SLOT)) {
            assertThatThrownBy(() -> Slot.sill(option.key(), "0"))
                    .isInstanceOf(IllegalConfigurationException.class)
                    .hasMessageContaining(option.key());
        }
    }

    @Test
    void stateFailsCleanlyAfterDisposal() throws Exception {
        var backend = open();
        ValueState<byte[]> state = Slot.stateOf(backend, "key", VALUE);
        JobManager.Pending pending =
                new JobManager(directory).begin(backend, CheckpointType.CHECKPOINT);
        backend.dispose();
        assertThatThrownBy(state::value).hasMessageEndingWith("is closed");
        assertThatThrownBy(pending::upload).isInstanceOf(CancellationException.class);
    }

    /**
     * Flink clears each key when its timer fires. Three windows are live at the most, and the
     * checkpoints fall at all points of a window. Without a window in the namespace, the entries
     * are mixed in one bucket, which is merged once half of them are dead.
     */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletingKeyByKeyKeepsTheDiskNearTheLiveState(boolean showsWindows) throws Exception {
        int keys = 500;
        int valueBytes = 2000;
        long liveBytes = 3L * keys * valueBytes;
        var backend = open();
        JobManager manager = new JobManager(directory);
        NativeStore store = Slot.storeOf(backend);
        TypeSerializer<TimeWindow> windows = new TimeWindow.Serializer();
        var list = new ListStateDescriptor<>("list", BytePrimitiveArraySerializer.INSTANCE);
        FunctionWithException<TimeWindow, ListState<byte[]>, Exception> stateIn =
                window ->
                        showsWindows
                                ? backend.getPartitionedState(window, windows, list)
                                : backend.getPartitionedState(
                                        window.toString(), StringSerializer.INSTANCE, list);
        KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<String, TimeWindow>> timers =
                backend.create("timers", new TimerSerializer<>(StringSerializer.INSTANCE, windows));
        long localPeak = 0;
        long storedPeak = 0;
        for (int record = 0; record < 100 * keys; record++) {
            long start = record / keys * 1000L;
            TimeWindow window = new TimeWindow(start, start + 1000);
            while (!timers.isEmpty() && timers.peek().getTimestamp() < start - 2000) {
                backend.setCurrentKey(timers.peek().getKey());
                ListState<byte[]> due = stateIn.apply(timers.poll().getNamespace());
                assertThat(due.get()).hasSize(1);
                due.clear();
            }
            backend.setCurrentKey("" + record % keys);
            stateIn.apply(window).add(noise(valueBytes));
            timers.add(
                    new TimerHeapInternalTimer<>(
                            window.maxTimestamp(), "" + record % keys, window));
            if (record % 730 == 0) {
                // So that the figures do not depend on how far a busy machine's worker has got.
                store.settle();
                manager.checkpoint(backend);
                store.settle();
                localPeak = Math.max(localPeak, JobManager.bytesIn(store.directory()));
                storedPeak = Math.max(storedPeak, manager.storedBytes());
            }
        }

        assertThat(storedPeak / (double) liveBytes)
                .as("checkpoint")
                .isBetween(0.5, showsWindows ? 2 : 2.5);
        assertThat(localPeak / (double) liveBytes)
                .as("local")
                .isBetween(0.5, showsWindows ? 2 : 2.5);
    }
}
