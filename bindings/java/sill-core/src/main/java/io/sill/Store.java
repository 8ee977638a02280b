package io.sill;

import io.sill.internal.Buffers;
import io.sill.internal.NativeStore;
import io.sill.internal.NativeTable;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Tables in one directory, which are checkpointed together. Only a finished checkpoint survives a
 * close or a crash. {@link Pool#openStore} opens one.
 */
public final class Store implements AutoCloseable {
    /** A store's figures at one moment. Totals count from its opening. */
    public static final class Stats {
        private final NativeStore.Stats figures;

        private Stats(NativeStore.Stats figures) {
            this.figures = figures;
        }

        /** Its part of the pool's budget. */
        public long memoryBytes() {
            return figures.memoryBytes();
        }

        /** The size of the spilled files that anything still needs, checkpoints included. */
        public long diskBytes() {
            return figures.diskBytes();
        }

        /** The number of those files. */
        public long files() {
            return figures.files();
        }

        /** The sorted runs that were written from memory, for room or for a checkpoint. */
        public long spills() {
            return figures.spills();
        }

        /** The size of the files that spills wrote. */
        public long spilledBytes() {
            return figures.spilledBytes();
        }

        /** The runs that were written from other runs. */
        public long merges() {
            return figures.merges();
        }

        /** The size of the files that merges wrote. */
        public long mergedBytes() {
            return figures.mergedBytes();
        }

        @Override
        public String toString() {
            return figures.toString();
        }
    }

    private final NativeStore store;
    private final Buffers buffers = new Buffers();
    private final Map<String, Table> tables = new HashMap<>();

    Store(NativeStore store) {
        this.store = store;
    }

    public Path directory() {
        return store.directory();
    }

    /** Opens a table with {@link Table.Options#DEFAULT}. */
    public Table openTable(String name) {
        return openTable(name, Table.Options.DEFAULT);
    }

    /**
     * Opens a table, and makes it if there is none. A name always gives the same object. Like any
     * write, a new table lasts only once it is checkpointed.
     *
     * @throws SillException {@code INVALID} if it exists with other options
     */
    public Table openTable(String name, Table.Options options) {
        Objects.requireNonNull(name, "name");
        NativeTable table = store.table(name, options.kind(), options.bucketSpan);
        synchronized (tables) {
            return tables.computeIfAbsent(name, absent -> new Table(store, table, buffers));
        }
    }

    /** Begins and finishes a checkpoint, as {@link #beginCheckpoint} describes. */
    public void checkpoint(long id, byte[] metadata) {
        beginCheckpoint(id, metadata).finish();
    }

    /**
     * Freezes the state of all tables, and returns at once. Writes can go on.
     *
     * @param id at least 0, and above the current checkpoint's and every begun one's
     * @param metadata up to 16 MiB, such as input offsets, stored atomically with the state
     */
    public Checkpoint beginCheckpoint(long id, byte[] metadata) {
        return new Checkpoint(store.beginCheckpoint(id, metadata));
    }

    /**
     * Drops the checkpoints before the newest one at or below {@code id}, but never the current
     * one, and frees the files that only they needed. Until then every checkpoint is kept.
     */
    public void commit(long id) {
        store.commit(id);
    }

    /** Returns to the current checkpoint, or to an empty store if there is none. */
    public void restore() {
        store.restore(NativeStore.CURRENT);
    }

    /**
     * Returns to exactly the state of a kept checkpoint, and durably makes it the current one.
     * Later ones stay until the next checkpoint finishes. Open tables follow the restore; one that
     * the checkpoint lacks is {@code GONE} until it is opened again. Iterators do not follow it:
     * see {@link Table#scan}.
     *
     * @throws SillException {@code MISSING} if it is not kept. On failure the state is as before
     */
    public void restore(long id) {
        if (id < 0) {
            throw new SillException(
                    SillException.Status.INVALID, "a checkpoint's id is at least 0, not " + id);
        }
        store.restore(id);
    }

    /**
     * The checkpoint that opening the store again would restore: the one restored last or, if any
     * has finished since, the highest of those.
     */
    public Optional<CheckpointInfo> currentCheckpoint() {
        return store.currentCheckpoint().map(CheckpointInfo::new);
    }

    /**
     * The kept checkpoints, in the order in which they began. If another thread finishes or drops
     * one meanwhile, the list may skip or repeat one.
     */
    public List<CheckpointInfo> checkpoints() {
        return store.checkpoints().stream().map(CheckpointInfo::new).toList();
    }

    public Stats stats() {
        return new Stats(store.stats());
    }

    /**
     * Waits for the calls under way, discards what no finished checkpoint holds, and closes the
     * store's tables and begun checkpoints.
     */
    @Override
    public void close() {
        store.close();
        buffers.shrink();
    }
}
