package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStreamFactory;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStreamFactory.FsCheckpointStateOutputStream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;

class CheckpointTest {
    @RegisterExtension final Slot slot = new Slot();
    @TempDir Path directory;
    private JobManager manager;
    private Job job;
    private Job model;

    @BeforeEach
    void start() throws Exception {
        manager = new JobManager(directory.resolve("checkpoints"));
        job = Job.onSill(slot, 1, List.of());
        model = Job.onHeap(slot);
        Job.run(0, 10_000, job, model);
    }

    private void assertRestores(KeyedStateHandle handle, List<String> contents) throws Exception {
        Job restored = Job.onSill(slot, 1, List.of(handle));
        assertThat(restored.contents()).isEqualTo(contents);
        restored.dispose();
    }

    private JobManager.Pending begin() throws Exception {
        return manager.begin(job.backend(), CheckpointType.CHECKPOINT);
    }

    @Test
    void uploadsOnlyWhatChangedEvenAfterARestore() throws Exception {
        KeyedStateHandle first = manager.checkpoint(job.backend());
        assertThat(first.getCheckpointedSize()).isEqualTo(first.getStateSize());
        Job.run(1, 10, job, model);
        KeyedStateHandle second = manager.checkpoint(job.backend());
        assertThat(uploadedBytes(second)).isLessThan(uploadedBytes(first) / 4);

        job = Job.onSill(slot, 1, List.of(second));
        KeyedStateHandle third = manager.checkpoint(job.backend());
        assertThat(uploadedBytes(third)).isLessThan(uploadedBytes(first) / 4);
        assertRestores(third, model.contents());
    }

    @Test
    void keepsOnlyItsLatestCheckpointLocallyAndOnlyIfAsked() throws Exception {
        manager.checkpoint(job.backend());
        assertThat(Slot.storeOf(job.backend()).currentId()).isEqualTo(-1);

        var sill = Slot.sill(SillOptions.KEEP_LOCAL_CHECKPOINT.key(), "true");
        var backend = slot.open(sill, Slot.GROUPS, Slot.ALL_GROUPS, List.of());
        var state = new ValueStateDescriptor<>("value", IntSerializer.INSTANCE);
        Slot.stateOf(backend, "key", state).update(1);
        JobManager.Pending older = manager.begin(backend, CheckpointType.CHECKPOINT);
        Slot.stateOf(backend, "key", state).update(2);
        manager.begin(backend, CheckpointType.CHECKPOINT).upload();
        assertThat(Slot.stateOf(slot.open(older.upload()), "key", state).value()).isEqualTo(1);

        assertThat(Slot.storeOf(backend).currentId()).isEqualTo(1);
        assertThat(Slot.storeOf(backend).directory().toFile().list())
                .filteredOn(name -> name.endsWith(".manifest"))
                .hasSize(1);
    }

    /** Without the metadata, which every checkpoint has to write. */
    private static long uploadedBytes(KeyedStateHandle handle) {
        return handle.getCheckpointedSize()
                - ((IncrementalKeyedStateHandle) handle).getMetaDataStateHandle().getStateSize();
    }

    @Test
    void holdsTheStateOfItsBeginning() throws Exception {
        JobManager.Pending earlier = begin();
        List<String> contents = model.contents();
        Job.run(1, 3000, job, model);
        JobManager.Pending later = begin();
        assertRestores(later.upload(), model.contents());
        assertRestores(earlier.upload(), contents);
    }

    @Test
    void survivesCancellationsAbortsAndLostNotices() throws Exception {
        Random random = new Random(1);
        for (int round = 1; round <= 40; round++) {
            Job.run(round, 100, job, model);
            JobManager.Pending pending = begin();
            int fate = random.nextInt(4);
            if (fate == 0) {
                pending.future().cancel(true);
            } else if (fate == 1) {
                pending.upload().discardState();
            } else {
                manager.complete(pending.id(), List.of(pending.upload()));
            }
            if (random.nextBoolean()) {
                continue;
            }
            if (fate < 2) {
                JobManager.notifyAborted(job.backend(), pending.id());
            } else {
                JobManager.notifyComplete(job.backend(), pending.id());
            }
        }
        KeyedStateHandle last = manager.checkpoint(job.backend());
        assertRestores(last, model.contents());
        assertThat(manager.storedBytes()).as("bytes in storage").isEqualTo(last.getStateSize());
    }

    @Test
    void doesNotBuildOnFilesThatAnUnannouncedCheckpointReplaced() throws Exception {
        JobManager.Pending first = begin();
        manager.complete(first.id(), List.of(first.upload()));
        JobManager.Pending second = begin();
        KeyedStateHandle uploadedAgain = second.upload();
        JobManager.notifyComplete(job.backend(), first.id());
        manager.complete(second.id(), List.of(uploadedAgain));
        assertRestores(manager.checkpoint(job.backend()), model.contents());
    }

    @Test
    void aFailedUploadLeavesNothingBehind() throws Exception {
        manager.checkpoint(job.backend());
        long storedBytes = manager.storedBytes();
        Job.run(1, 1000, job, model);
        var storage = new org.apache.flink.core.fs.Path(directory.resolve("checkpoints").toUri());
        CheckpointStreamFactory failing =
                new FsCheckpointStreamFactory(storage.getFileSystem(), storage, storage, 0, 4096) {
                    @Override
                    public FsCheckpointStateOutputStream createCheckpointStateOutputStream(
                            CheckpointedStateScope scope) throws IOException {
                        if (scope == CheckpointedStateScope.SHARED) {
                            throw new IOException("storage is down");
                        }
                        return super.createCheckpointStateOutputStream(scope);
                    }
                };
        JobManager.Pending pending =
                manager.begin(job.backend(), CheckpointType.CHECKPOINT, failing);
        assertThatThrownBy(pending::upload).hasRootCauseMessage("storage is down");
        assertThat(manager.storedBytes()).isEqualTo(storedBytes);
        assertRestores(manager.checkpoint(job.backend()), model.contents());
    }

    @Test
    void aCancellationAfterTheLastUploadLeavesNothingBehind() throws Exception {
        var storage = new org.apache.flink.core.fs.Path(directory.resolve("checkpoints").toUri());
        AtomicReference<JobManager.Pending> pending = new AtomicReference<>();
        CheckpointStreamFactory cancelling =
                new FsCheckpointStreamFactory(storage.getFileSystem(), storage, storage, 0, 4096) {
                    @Override
                    public void reusePreviousStateHandle(
                            Collection<? extends StreamStateHandle> handles) {
                        pending.get().future().cancel(true);
                    }
                };
        pending.set(manager.begin(job.backend(), CheckpointType.CHECKPOINT, cancelling));
        assertThatThrownBy(pending.get()::upload).isInstanceOf(CancellationException.class);
        Thread.interrupted();
        assertThat(manager.storedBytes()).isZero();
    }

    @Test
    void afterNoClaimTheOldCheckpointMayBeDeleted() throws Exception {
        job = Job.onSill(slot, 1, List.of(manager.checkpoint(job.backend())));
        JobManager next = new JobManager(directory.resolve("next"));
        KeyedStateHandle full =
                next.checkpoint(job.backends, CheckpointType.FULL_CHECKPOINT).get(0);
        FileUtils.deleteDirectory(directory.resolve("checkpoints").toFile());
        Job.run(1, 10, job, model);
        KeyedStateHandle incremental = next.checkpoint(job.backend());
        assertThat(uploadedBytes(incremental)).isLessThan(uploadedBytes(full) / 4);
        assertRestores(incremental, model.contents());
    }

    @Test
    void aNativeSavepointSharesNothingWithCheckpoints() throws Exception {
        manager.checkpoint(job.backend());
        Job.run(1, 1000, job, model);
        Path target = directory.resolve("savepoint");
        KeyedStateHandle savepoint = manager.nativeSavepoint(job.backend(), target);
        assertThat(JobManager.bytesIn(target)).isEqualTo(savepoint.getStateSize());
        Job resumed = Job.onSill(slot, 1, List.of(savepoint));
        assertThat(resumed.contents()).isEqualTo(model.contents());

        FileUtils.deleteDirectory(target.toFile());
        assertRestores(manager.checkpoint(job.backend()), model.contents());
        assertRestores(manager.checkpoint(resumed.backend()), model.contents());
    }

    @Test
    void keepsStatesThatARunDoesNotOpen() throws Exception {
        var idle = slot.open(manager.checkpoint(job.backend()));
        assertRestores(manager.checkpoint(idle), model.contents());
        assertRestores(Slot.canonicalSavepoint(idle), model.contents());
    }

    @Test
    void rescalesUpAndDownWithItsTimers() throws Exception {
        int round = 0;
        for (int parallelism : new int[] {2, 3, 7, 2, 1}) {
            List<KeyedStateHandle> handles =
                    manager.checkpoint(job.backends, CheckpointType.CHECKPOINT);
            job.dispose();
            job = Job.onSill(slot, parallelism, handles);
            assertThat(job.contents()).isEqualTo(model.contents());
            Job.run(++round, 2000, job, model);
            assertThat(job.keys()).isEqualTo(model.keys());
            assertThat(job.fire(round - 4)).isNotEmpty().isEqualTo(model.fire(round - 4));
        }
        assertThat(job.fire(Long.MAX_VALUE)).isNotEmpty().isEqualTo(model.fire(Long.MAX_VALUE));
    }

    @Test
    void holdsNoLocalFilesForRestoredOrUploadedCheckpoints() throws Exception {
        var map = new MapStateDescriptor<>("map", IntSerializer.INSTANCE, IntSerializer.INSTANCE);
        var backend = slot.open();
        for (int entry = 0; entry < 30_000; entry++) {
            Slot.stateOf(backend, "key", map).put(entry, entry * 0x9E3779B1);
        }
        backend = slot.open(manager.checkpoint(backend));
        manager.checkpoint(backend);
        assertThat(slot.gauge("diskBytes")).isGreaterThan(100_000);
        Slot.stateOf(backend, "key", map).clear();
        Slot.storeOf(backend).spill();
        Slot.storeOf(backend).settle();
        assertThat(slot.gauge("diskBytes")).isLessThan(10_000);
    }

    @Test
    void aDamagedFileIsAnErrorThatNamesIt() throws Exception {
        var handle = (IncrementalRemoteKeyedStateHandle) manager.checkpoint(job.backend());
        HandleAndLocalPath victim = handle.getSharedState().get(0);
        Path file = Path.of(((FileStateHandle) victim.getHandle()).getFilePath().getPath());
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        assertThatThrownBy(() -> slot.open(handle)).hasMessageContaining(victim.getLocalPath());
    }
}
