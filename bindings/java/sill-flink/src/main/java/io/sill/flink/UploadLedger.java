package io.sill.flink;

import org.apache.flink.runtime.checkpoint.SnapshotType.SharingFilesStrategy;
import org.apache.flink.runtime.checkpoint.filemerging.FileMergingSnapshotManager;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.PlaceholderStreamStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides which files a checkpoint may leave out, because checkpoint storage has them for certain.
 *
 * <p>Those are the files of the last confirmed checkpoint, with one exception. Notices get lost, so
 * a later checkpoint may have completed unannounced. If it uploaded a file again, the JobManager
 * has then deleted the confirmed copy.
 */
final class UploadLedger {
    /** A checkpoint that has begun, and that is not known to have ended. */
    private static final class Attempt {
        private final Set<String> uploads = new HashSet<>();
        private boolean uploadsAll;
        private Map<String, StreamStateHandle> files;
    }

    private final NavigableMap<Long, Attempt> attempts = new TreeMap<>();
    private Map<String, StreamStateHandle> confirmed;

    UploadLedger(Map<String, StreamStateHandle> restored) {
        confirmed = restored;
    }

    /** A savepoint shares nothing either way, and so is never entered. */
    synchronized void begin(long checkpointId, SharingFilesStrategy sharing) {
        if (sharing != SharingFilesStrategy.NO_SHARING) {
            Attempt attempt = new Attempt();
            attempt.uploadsAll = sharing != SharingFilesStrategy.FORWARD_BACKWARD;
            attempts.put(checkpointId, attempt);
        }
    }

    /** A stand-in for the stored copy of a file, or null if the checkpoint must upload it. */
    synchronized StreamStateHandle reuse(
            long checkpointId, String file, CheckpointStreamFactory storage) {
        Attempt attempt = attempts.get(checkpointId);
        if (attempt == null) {
            return null;
        }
        StreamStateHandle stored = confirmed.get(file);
        if (stored == null
                || attempts.values().stream()
                        .anyMatch(other -> other.uploadsAll || other.uploads.contains(file))
                || !storage.couldReuseStateHandle(standInFor(stored))) {
            attempt.uploads.add(file);
            return null;
        }
        return standInFor(stored);
    }

    /**
     * Unlike the real handle, it does not delete the file when a failed checkpoint is discarded.
     */
    private static StreamStateHandle standInFor(StreamStateHandle stored) {
        return new PlaceholderStreamStateHandle(
                stored.getStreamStateHandleID(),
                stored.getStateSize(),
                FileMergingSnapshotManager.isFileMergingHandle(stored));
    }

    synchronized void uploaded(long checkpointId, List<HandleAndLocalPath> files) {
        Attempt attempt = attempts.get(checkpointId);
        if (attempt != null) {
            attempt.files = new HashMap<>();
            files.forEach(file -> attempt.files.put(file.getLocalPath(), file.getHandle()));
        }
    }

    synchronized void completed(long checkpointId) {
        Attempt attempt = attempts.get(checkpointId);
        if (attempt != null && attempt.files != null) {
            confirmed = attempt.files;
            attempts.headMap(checkpointId, true).clear();
        }
    }

    synchronized void aborted(long checkpointId) {
        attempts.remove(checkpointId);
    }
}
