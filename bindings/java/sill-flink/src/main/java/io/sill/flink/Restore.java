package io.sill.flink;

import io.sill.internal.Groups;
import io.sill.internal.NativePool;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SavepointKeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.RelativeFileStateHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.StateMigrationException;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingRunnable;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Opens a backend's store: empty, from Sill's checkpoints, or from canonical savepoints. */
final class Restore<K> {
    /** What a backend starts from. The key serializer may have been reconfigured. */
    record Result<K>(Catalog catalog, TypeSerializer<K> keySerializer, Checkpointer checkpointer) {}

    private final KeyedStateBackendParameters<K> parameters;
    private final Workspace workspace;
    private final Transfers transfers;
    private final ClassLoader classLoader;
    private final StateSerializerProvider<K> keySerializer;
    private final Map<String, StreamStateHandle> files = new HashMap<>();

    Restore(KeyedStateBackendParameters<K> parameters, Workspace workspace, Transfers transfers) {
        this.parameters = parameters;
        this.workspace = workspace;
        this.transfers = transfers;
        this.classLoader = parameters.getEnv().getUserCodeClassLoader().asClassLoader();
        this.keySerializer =
                StateSerializerProvider.fromNewRegisteredSerializer(parameters.getKeySerializer());
    }

    Result<K> run() throws Exception {
        List<KeyedStateHandle> handles =
                parameters.getStateHandles().stream()
                        .filter(Objects::nonNull)
                        .map(handle -> handle.getIntersection(parameters.getKeyGroupRange()))
                        .filter(Objects::nonNull)
                        .toList();
        workspace.prepare();
        Catalog catalog;
        if (handles.isEmpty() || !(handles.get(0) instanceof SavepointKeyedStateHandle)) {
            catalog = fromCheckpoints(handles);
        } else {
            catalog = new Catalog(workspace.openStore(List.of()));
            new SavepointReader<>(parameters, keySerializer, catalog).read(handles);
        }
        // A native savepoint names its files relative to itself, so no checkpoint can share them.
        files.values().removeIf(RelativeFileStateHandle.class::isInstance);
        TypeSerializer<K> keys = keySerializer.currentSchemaSerializer();
        return new Result<>(
                catalog,
                keys,
                new Checkpointer(
                        catalog,
                        keys,
                        parameters.getKeyGroupRange(),
                        new UploadLedger(files),
                        transfers,
                        workspace.keepsCheckpoint()));
    }

    private Catalog fromCheckpoints(List<KeyedStateHandle> handles)
            throws IOException, StateMigrationException {
        List<StateMetaInfoSnapshot> states = new ArrayList<>();
        List<NativePool.Source> sources = new ArrayList<>();
        for (KeyedStateHandle handle : handles) {
            IncrementalRemoteKeyedStateHandle checkpoint = Format.require(handle);
            KeyedBackendSerializationProxy<K> meta = readMeta(checkpoint);
            if (sources.isEmpty()) {
                Catalog.requireSameBytes(
                        keySerializer.setPreviousSerializerSnapshotForRestoredState(
                                meta.getKeySerializerSnapshot()),
                        "key serializer");
            }
            states.addAll(meta.getStateMetaInfoSnapshots());
            byte[] manifest =
                    read(
                            checkpoint.getPrivateState().get(0).getHandle(),
                            InputStream::readAllBytes);
            Groups groups =
                    Workspace.groupsOf(
                            checkpoint
                                    .getKeyGroupRange()
                                    .getIntersection(parameters.getKeyGroupRange()));
            sources.add(new NativePool.Source(workspace.downloadDirectory(), manifest, groups));
            checkpoint
                    .getSharedState()
                    .forEach(file -> files.putIfAbsent(file.getLocalPath(), file.getHandle()));
        }
        Files.createDirectory(workspace.downloadDirectory());
        List<ThrowingRunnable<IOException>> downloads = new ArrayList<>();
        files.forEach((name, handle) -> downloads.add(() -> download(name, handle)));
        transfers.runAll(downloads);
        Catalog catalog = new Catalog(workspace.openStore(sources));
        FileUtils.deleteDirectory(workspace.downloadDirectory().toFile());
        states.forEach(catalog::restore);
        return catalog;
    }

    private KeyedBackendSerializationProxy<K> readMeta(IncrementalRemoteKeyedStateHandle checkpoint)
            throws IOException {
        return read(
                checkpoint.getMetaDataStateHandle(),
                in -> {
                    KeyedBackendSerializationProxy<K> meta =
                            new KeyedBackendSerializationProxy<>(classLoader);
                    meta.read(new DataInputViewStreamWrapper(in));
                    return meta;
                });
    }

    private void download(String name, StreamStateHandle handle) throws IOException {
        if (!name.matches("\\w[\\w.-]*")) {
            throw new IOException(
                    "the checkpoint is damaged: it lists a file called \"" + name + '"');
        }
        // Sill links a file that only its owner can read, and would copy any other.
        Path file =
                Files.createFile(
                        workspace.downloadDirectory().resolve(name),
                        PosixFilePermissions.asFileAttribute(
                                PosixFilePermissions.fromString("rw-------")));
        try (OutputStream out = Files.newOutputStream(file)) {
            read(
                    handle,
                    in -> {
                        Transfers.copy(in, out);
                        return null;
                    });
        }
    }

    private <T> T read(
            StreamStateHandle handle, FunctionWithException<InputStream, T, IOException> reader)
            throws IOException {
        return Transfers.read(handle, parameters.getCancelStreamRegistry(), reader);
    }
}
