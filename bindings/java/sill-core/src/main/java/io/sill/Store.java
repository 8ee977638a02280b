package io.sill;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Tables in one directory. Closing it saves nothing: only a finished checkpoint survives. */
public final class Store implements AutoCloseable {
    /** As in {@code sill_store_stats}. */
    public record Stats(
            long memoryBytes,
            long diskBytes,
            long files,
            long spills,
            long spilledBytes,
            long merges,
            long mergedBytes) {}

    final Guard guard;
    private final Path directory;
    private final Groups groups;

    Store(Path directory, Groups groups, long handle) {
        this.guard = new Guard("the store in " + directory, handle);
        this.directory = directory;
        this.groups = groups;
    }

    public Path directory() {
        return directory;
    }

    public Groups groups() {
        return groups;
    }

    /** Opens a table, and makes it if there is none. A {@code bucketSpan} of 0 is one bucket. */
    public Table table(String name, Table.Kind kind, long bucketSpan) {
        synchronized (guard) {
            long table =
                    Native.tableOpen(
                            guard.handle(), Native.text(name), kind.rule, kind.flags, bucketSpan);
            return new Table(this, null, name, kind, table);
        }
    }

    /** The store as it is now, without the writes that still wait in batches. */
    public View view() {
        synchronized (guard) {
            return new View(this, Native.viewOpen(guard.handle()));
        }
    }

    /** Freezes the state, without the writes that still wait in batches. Ids must rise. */
    public Checkpoint beginCheckpoint(long id) {
        return beginCheckpoint(id, new byte[0]);
    }

    /** The same, with the host's own bytes, which are stored atomically with the state. */
    public Checkpoint beginCheckpoint(long id, byte[] metadata) {
        Objects.requireNonNull(metadata, "metadata");
        synchronized (guard) {
            return new Checkpoint(guard, id, Native.checkpointBegin(guard.handle(), id, metadata));
        }
    }

    /** The metadata of the {@link #currentCheckpoint}, if there is one. */
    public Optional<byte[]> currentMetadata() {
        return Optional.ofNullable(guard.callLong(Native::checkpointMetadata));
    }

    /** The id of the checkpoint that opening the store again would restore, or -1. */
    public long currentCheckpoint() {
        return guard.callLong(Native::checkpointCurrent);
    }

    /** Drops the checkpoints before the newest one at or below {@code id}. */
    public void commit(long id) {
        guard.runLong(store -> Native.commit(store, id));
    }

    /** Drops a checkpoint if it is kept. It may be the current one only if there is no other. */
    public void dropCheckpoint(long id) {
        guard.runLong(store -> Native.checkpointDrop(store, id));
    }

    /** Lists the files of a finished checkpoint, and keeps them on disk until it is closed. */
    public Export export(long id) {
        return guard.callLong(store -> new Export(guard, Native.exportOpen(store, id)));
    }

    /** Moves all that is in memory to disk. Results never depend on it: it is for tests. */
    public void spill() {
        guard.runLong(Native::storeSpill);
    }

    /** Finishes the spills and merges that are due. */
    public void settle() {
        guard.runLong(Native::storeSettle);
    }

    public Stats stats() {
        long[] stats = guard.callLong(Native::storeStats);
        return new Stats(stats[0], stats[1], stats[2], stats[3], stats[4], stats[5], stats[6]);
    }

    /** Waits for calls under way, and ends the store's tables, views, checkpoints and exports. */
    @Override
    public void close() {
        guard.close(Native::storeClose);
    }
}
