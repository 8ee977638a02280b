package io.sill.flink;

import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Stream;

/** Keeps checkpoints in files as a JobManager does: the last only, with Flink's own registry. */
final class JobManager {
    private final Path directory;
    private final CheckpointStorageAccess storage;
    private final SharedStateRegistry registry = new SharedStateRegistryImpl();
    private List<KeyedStateHandle> latest = List.of();
    private long lastId;

    /** A checkpoint of one backend that has begun. */
    record Pending(long id, RunnableFuture<SnapshotResult<KeyedStateHandle>> future) {
        KeyedStateHandle upload() throws Exception {
            future.run();
            return future.get().getJobManagerOwnedSnapshot();
        }
    }

    JobManager(Path directory) throws IOException {
        this.directory = directory;
        storage =
                new FileSystemCheckpointStorage(directory.toUri(), 0)
                        .createCheckpointStorage(new JobID());
        storage.initializeBaseLocationsForCheckpoint();
    }

    Pending begin(CheckpointableKeyedStateBackend<?> backend, SnapshotType type) throws Exception {
        lastId++;
        return begin(backend, type, storage.initializeLocationForCheckpoint(lastId));
    }

    Pending begin(
            CheckpointableKeyedStateBackend<?> backend,
            SnapshotType type,
            CheckpointStreamFactory location)
            throws Exception {
        CheckpointOptions options =
                new CheckpointOptions(type, CheckpointStorageLocationReference.getDefault());
        return new Pending(lastId, backend.snapshot(lastId, 0, location, options));
    }

    KeyedStateHandle nativeSavepoint(CheckpointableKeyedStateBackend<?> backend, Path target)
            throws Exception {
        lastId++;
        CheckpointStreamFactory location =
                storage.initializeLocationForSavepoint(lastId, target.toUri().toString());
        KeyedStateHandle handle =
                begin(backend, SavepointType.savepoint(SavepointFormatType.NATIVE), location)
                        .upload();
        notifyComplete(backend, lastId);
        return handle;
    }

    /** Keeps a checkpoint and deletes the one before, without telling any backend. */
    void complete(long id, List<KeyedStateHandle> handles) throws Exception {
        handles.forEach(handle -> handle.registerSharedStates(registry, id));
        StateUtil.bestEffortDiscardAllStateObjects(latest);
        registry.unregisterUnusedState(id);
        latest = handles;
    }

    /** Takes a checkpoint in which nothing goes wrong. */
    List<KeyedStateHandle> checkpoint(
            List<? extends CheckpointableKeyedStateBackend<?>> backends, SnapshotType type)
            throws Exception {
        CheckpointStreamFactory location = storage.initializeLocationForCheckpoint(++lastId);
        List<KeyedStateHandle> handles = new ArrayList<>();
        for (CheckpointableKeyedStateBackend<?> backend : backends) {
            handles.add(begin(backend, type, location).upload());
        }
        complete(lastId, handles);
        for (CheckpointableKeyedStateBackend<?> backend : backends) {
            notifyComplete(backend, lastId);
        }
        return handles;
    }

    KeyedStateHandle checkpoint(CheckpointableKeyedStateBackend<?> backend) throws Exception {
        return checkpoint(List.of(backend), CheckpointType.CHECKPOINT).get(0);
    }

    static void notifyComplete(Object backend, long id) throws Exception {
        ((CheckpointListener) backend).notifyCheckpointComplete(id);
    }

    static void notifyAborted(Object backend, long id) throws Exception {
        ((CheckpointListener) backend).notifyCheckpointAborted(id);
    }

    long storedBytes() throws IOException {
        return bytesIn(directory);
    }

    static long bytesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.map(Path::toFile).filter(File::isFile).mapToLong(File::length).sum();
        }
    }
}
