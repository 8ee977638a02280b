package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

class SavepointTest {
    @RegisterExtension final Slot slot = new Slot();
    @TempDir Path directory;

    /** Before Flink does, which would unpack it where executables may not be allowed. */
    @BeforeAll
    static void loadRocksDb() {
        RocksDB.loadLibrary();
    }

    /** Past 128 groups, their prefix in a savepoint takes two bytes. */
    @ParameterizedTest
    @ValueSource(ints = {128, 300})
    void aJobMovesFromRocksDbToSillAndBack(int groupCount) throws Exception {
        slot.environment.getExecutionConfig().setUseSnapshotCompression(groupCount == 300);
        Job model = Job.onHeap(slot);
        List<KeyedStateHandle> savepoints = List.of();
        int round = 0;
        for (StateBackend kind :
                List.of(
                        new EmbeddedRocksDBStateBackend(),
                        Slot.sill(),
                        new EmbeddedRocksDBStateBackend(),
                        Slot.sill(),
                        new HashMapStateBackend(),
                        Slot.sill())) {
            Job job = new Job(slot, kind, groupCount, 1 + ++round % 3, savepoints);
            Job.run(round, 3000, job, model);

            assertThat(job.states()).as(kind.getName()).isEqualTo(model.states());
            long watermark = round - 4;
            assertThat(job.fire(watermark)).isNotEmpty().isEqualTo(model.fire(watermark));
            savepoints = new ArrayList<>();
            for (var backend : job.backends) {
                savepoints.add(Slot.canonicalSavepoint(backend));
            }

            job.dispose();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anotherBackendsCheckpointIsRefusedWithAdvice(boolean isRocksDb) throws Exception {
        StateBackend kind =
                isRocksDb ? new EmbeddedRocksDBStateBackend(true) : new HashMapStateBackend();
        Job job = new Job(slot, kind, Slot.GROUPS, 1, List.of());
        KeyedStateHandle handle = new JobManager(directory).checkpoint(job.backend());
        job.dispose();
        assertThatThrownBy(() -> slot.open(handle)).hasMessageContaining("canonical format");
        assertThat(slot.environment.getMemoryManager().verifyEmpty()).isTrue();
    }

    @Test
    void aListMayBeLongerThanAnItem() throws Exception {
        var descriptor = new ListStateDescriptor<>("list", BytePrimitiveArraySerializer.INSTANCE);
        List<byte[]> elements =
                IntStream.range(0, 200).mapToObj(i -> new byte[100_000 + i]).toList();
        var backend = slot.open();
        Slot.stateOf(backend, "key", descriptor).addAll(elements);
        var restored = slot.open(Slot.canonicalSavepoint(backend));
        assertThat(Slot.stateOf(restored, "key", descriptor).get())
                .containsExactlyElementsOf(elements);
    }
}
