package io.sill.flink;

import io.sill.internal.Export;
import io.sill.internal.NativeCheckpoint;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.SnapshotType.SharingFilesStrategy;
import org.apache.flink.runtime.state.AsyncSnapshotCallable;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.DoneFuture;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Collectors;

/**
 * Takes checkpoints and native savepoints. The task's thread only freezes the store. Another writes
 * what was in memory to the local directory, and uploads the files that storage lacks.
 */
final class Checkpointer {

    private final UUID backendId = UUID.randomUUID();
    private final Catalog catalog;
    private final TypeSerializer<?> keySerializer;
    private final KeyGroupRange keyGroups;
    private final UploadLedger ledger;
    private final Transfers transfers;
    private final boolean keepsLocally;

    /** Sill has its own ids, since Flink's start afresh when a job resumes from a savepoint. */
    private long lastLocalId;

    Checkpointer(
            Catalog catalog,
            TypeSerializer<?> keySerializer,
            KeyGroupRange keyGroups,
            UploadLedger ledger,
            Transfers transfers,
            boolean keepsLocally) {
        this.catalog = catalog;
        this.keySerializer = keySerializer;
        this.keyGroups = keyGroups;
        this.ledger = ledger;
        this.transfers = transfers;
        this.keepsLocally = keepsLocally;
        this.lastLocalId = catalog.store().currentId();
        if (lastLocalId >= 0) {
            // Nothing restores from the local directory, and the import would hold its files for
            // good.
            catalog.store().dropCheckpoint(lastLocalId);
        }
    }

    UploadLedger ledger() {
        return ledger;
    }

    RunnableFuture<SnapshotResult<KeyedStateHandle>> begin(
            long checkpointId,
            CheckpointStreamFactory storage,
            SharingFilesStrategy sharing,
            CloseableRegistry cancellation)
            throws IOException {
        List<StateMetaInfoSnapshot> states = catalog.flushAndDescribe();
        if (states.isEmpty()) {
            return DoneFuture.of(SnapshotResult.empty());
        }
        var meta = new KeyedBackendSerializationProxy<>(keySerializer, states, false);
        NativeCheckpoint local = catalog.store().beginCheckpoint(++lastLocalId);
        ledger.begin(checkpointId, sharing);
        return new Upload(checkpointId, local, meta, storage, sharing)
                .toAsyncSnapshotFutureTask(cancellation);
    }

    /** One at a time, so that no commit drops a checkpoint before its export holds its files. */
    private synchronized Export keepAndExport(NativeCheckpoint local) {
        local.finish();
        Export export = catalog.store().export(local.id());
        try {
            catalog.store().commit(catalog.store().currentId());
        } catch (RuntimeException e) {
            export.close();
            throw e;
        }
        return export;
    }

    private final class Upload extends AsyncSnapshotCallable<SnapshotResult<KeyedStateHandle>> {
        private final long checkpointId;
        private final NativeCheckpoint local;
        private final KeyedBackendSerializationProxy<?> meta;
        private final CheckpointStreamFactory storage;
        private final CheckpointedStateScope fileScope;
        private final Queue<StreamStateHandle> written = new ConcurrentLinkedQueue<>();
        private volatile boolean succeeded;

        Upload(
                long checkpointId,
                NativeCheckpoint local,
                KeyedBackendSerializationProxy<?> meta,
                CheckpointStreamFactory storage,
                SharingFilesStrategy sharing) {
            this.checkpointId = checkpointId;
            this.local = local;
            this.meta = meta;
            this.storage = storage;
            this.fileScope =
                    sharing == SharingFilesStrategy.NO_SHARING
                            ? CheckpointedStateScope.EXCLUSIVE
                            : CheckpointedStateScope.SHARED;
        }

        @Override
        protected SnapshotResult<KeyedStateHandle> callInternal() throws IOException {
            try (Export export = keepsLocally ? keepAndExport(local) : local.export()) {
                StreamStateHandle metaHandle =
                        write(
                                CheckpointedStateScope.EXCLUSIVE,
                                out -> meta.write(new DataOutputViewStreamWrapper(out)));
                StreamStateHandle manifest =
                        write(
                                CheckpointedStateScope.EXCLUSIVE,
                                out -> out.write(export.manifest()));
                List<HandleAndLocalPath> files = upload(export.files());
                ledger.uploaded(checkpointId, files);
                KeyedStateHandle handle =
                        new IncrementalRemoteKeyedStateHandle(
                                backendId,
                                keyGroups,
                                checkpointId,
                                files,
                                new ArrayList<>(List.of(Format.label(manifest))),
                                metaHandle,
                                written.stream().mapToLong(StreamStateHandle::getStateSize).sum());
                checkNotCancelled();
                succeeded = true;
                return SnapshotResult.of(handle);
            }
        }

        private List<HandleAndLocalPath> upload(List<String> names) throws IOException {
            Map<String, StreamStateHandle> handles = new ConcurrentHashMap<>();
            List<ThrowingRunnable<IOException>> uploads = new ArrayList<>();
            for (String name : names) {
                StreamStateHandle stored =
                        fileScope == CheckpointedStateScope.SHARED
                                ? ledger.reuse(checkpointId, name, storage)
                                : null;
                if (stored != null) {
                    handles.put(name, stored);
                } else {
                    uploads.add(() -> handles.put(name, upload(name)));
                }
            }
            List<StreamStateHandle> reused = List.copyOf(handles.values());
            transfers.runAll(uploads);
            storage.reusePreviousStateHandle(reused);
            return names.stream()
                    .map(name -> HandleAndLocalPath.of(handles.get(name), name))
                    .collect(Collectors.toCollection(ArrayList::new));
        }

        private StreamStateHandle upload(String name) throws IOException {
            try (InputStream in = Files.newInputStream(catalog.store().directory().resolve(name))) {
                return write(fileScope, out -> Transfers.copy(in, out));
            }
        }

        private StreamStateHandle write(
                CheckpointedStateScope scope, ThrowingConsumer<OutputStream, IOException> writer)
                throws IOException {
            try (CheckpointStateOutputStream out =
                    storage.createCheckpointStateOutputStream(scope)) {
                snapshotCloseableRegistry.registerCloseable(out);
                writer.accept(out);
                snapshotCloseableRegistry.unregisterCloseable(out);
                checkNotCancelled();
                StreamStateHandle handle = out.closeAndGetHandle();
                written.add(handle);
                return handle;
            }
        }

        /** Nobody takes the result of a cancelled checkpoint, so it must delete its own files. */
        private void checkNotCancelled() throws IOException {
            if (snapshotCloseableRegistry.isClosed()) {
                throw new IOException("Checkpoint " + checkpointId + " was cancelled");
            }
        }

        @Override
        protected void cleanupProvidedResources() {
            local.close();
            if (!succeeded) {
                ledger.aborted(checkpointId);
                written.forEach(StateUtil::discardStateObjectQuietly);
            }
        }
    }
}
