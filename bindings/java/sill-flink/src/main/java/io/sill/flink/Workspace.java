package io.sill.flink;

import io.sill.internal.Groups;
import io.sill.internal.NativeLibrary;
import io.sill.internal.NativePool;
import io.sill.internal.NativeStore;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What one backend holds on its TaskManager: a directory, a share in a pool, and a store. */
final class Workspace implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Workspace.class);

    private final KeyedStateBackendParameters<?> parameters;
    private final ReadableConfig options;
    private Path directory;
    private OpaqueMemoryResource<SlotMemory> memory;
    private NativeStore store;
    private boolean closed;

    Workspace(KeyedStateBackendParameters<?> parameters, ReadableConfig options) {
        this.parameters = parameters;
        this.options = options;
    }

    /** Makes the directory and joins the pool. */
    void prepare() throws Exception {
        directory = makeDirectory();
        NativeLibrary.load(directory);
        memory = SlotMemory.lease(parameters, options);
    }

    private Path makeDirectory() throws IOException {
        List<String> parents = new ArrayList<>();
        for (String parent :
                options.getOptional(SillOptions.LOCAL_DIRECTORIES).orElse("").split(",")) {
            if (!parent.isBlank()) {
                parents.add(parent.trim().replaceFirst("^file:/*", "/"));
            }
        }
        if (parents.isEmpty()) {
            parents.add(
                    parameters.getEnv().getTaskManagerInfo().getTmpWorkingDirectory().getPath());
        }
        Collections.shuffle(parents);
        IOException failure =
                new IOException(
                        "cannot make a directory in "
                                + parents
                                + "; see "
                                + SillOptions.LOCAL_DIRECTORIES.key());
        for (String parent : parents) {
            try {
                Path path = Path.of(parent);
                if (!Files.isDirectory(path)) {
                    Files.createDirectories(path);
                }
                return Files.createTempDirectory(path, "sill-" + parameters.getJobID() + "-");
            } catch (IOException e) {
                LOG.warn("Cannot keep state in {}", parent, e);
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    Path downloadDirectory() {
        return directory.resolve("download");
    }

    /** Opens the store, made from the given checkpoints if there are any. */
    NativeStore openStore(List<NativePool.Source> sources) {
        Path path = directory.resolve("store");
        Groups groups = groupsOf(parameters.getKeyGroupRange());
        if (!sources.isEmpty()) {
            memory().pool().importStore(path, groups, sources);
        }
        store = memory().pool().openStore(path, parameters.getNumberOfKeyGroups(), groups);
        LOG.info(
                "Sill keeps the state of {} in {}. Its slot has a budget of {} bytes.",
                parameters.getOperatorIdentifier(),
                directory,
                memory().budgetBytes());
        return store;
    }

    static Groups groupsOf(KeyGroupRange range) {
        return new Groups(range.getStartKeyGroup(), range.getEndKeyGroup() + 1);
    }

    boolean keepsCheckpoint() {
        return options.get(SillOptions.KEEP_LOCAL_CHECKPOINT);
    }

    SlotMemory memory() {
        return memory.getResourceHandle();
    }

    NativeStore store() {
        return store;
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        IOUtils.closeAllQuietly(store, memory);
        try {
            if (directory != null) {
                FileUtils.deleteDirectory(directory.toFile());
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete {}", directory, e);
        }
    }
}
