package io.sill.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Tables in one directory. Closing it saves nothing: only a finished checkpoint survives. */
public final class NativeStore implements AutoCloseable {
    /** As {@code SILL_CHECKPOINT_CURRENT}. */
    public static final long CURRENT = -1;

    /** As in {@code sill_checkpoint_info}. */
    public record Kept(long id, boolean isCurrent, long diskBytes, byte[] metadata) {}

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

    NativeStore(Path directory, Groups groups, long handle) {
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
    public NativeTable table(String name, NativeTable.Kind kind, long bucketSpan) {
        synchronized (guard) {
            long table =
                    Native.tableOpen(
                            guard.handle(), Native.text(name), kind.rule, kind.flags, bucketSpan);
            return new NativeTable(this, null, name, kind, table);
        }
    }

    /** The store as it is now, without the writes that still wait in batches. */
    public View view() {
        synchronized (guard) {
            return new View(this, Native.viewOpen(guard.handle()));
        }
    }

    /** Freezes the state, without the writes that still wait in batches. Ids must rise. */
    public NativeCheckpoint beginCheckpoint(long id) {
        return beginCheckpoint(id, new byte[0]);
    }

    /** The same, with the host's own bytes, which are stored atomically with the state. */
    public NativeCheckpoint beginCheckpoint(long id, byte[] metadata) {
        Objects.requireNonNull(metadata, "metadata");
        synchronized (guard) {
            return new NativeCheckpoint(
                    guard, id, Native.checkpointBegin(guard.handle(), id, metadata));
        }
    }

    /** The id of the checkpoint that opening the store again would restore, or -1. */
    public long currentId() {
        long[] found = guard.callLong(Native::checkpointCurrent);
        return found == null ? -1 : found[0];
    }

    public Optional<Kept> currentCheckpoint() {
        return guard.callLong(
                store ->
                        Optional.ofNullable(
                                describe(store, () -> Native.checkpointCurrent(store))));
    }

    /** In the order in which they began. */
    public List<Kept> checkpoints() {
        return guard.callLong(
                store ->
                        IntStream.iterate(0, index -> index + 1)
                                .mapToObj(
                                        index ->
                                                describe(
                                                        store,
                                                        () -> Native.checkpointAt(store, index)))
                                .takeWhile(Objects::nonNull)
                                .toList());
    }

    /** Looks again if another thread drops the checkpoint before its metadata is read. */
    private static Kept describe(long store, Supplier<long[]> lookUp) {
        for (long[] found; (found = lookUp.get()) != null; ) {
            byte[] metadata = Native.checkpointMetadata(store, found[0]);
            if (metadata != null) {
                return new Kept(found[0], found[1] != 0, found[2], metadata);
            }
        }
        return null;
    }

    /** Returns to a kept checkpoint, or to the {@link #CURRENT} one. */
    public void restore(long id) {
        guard.runLong(store -> Native.restore(store, id));
    }

    /** A number that changes with every restore. */
    public long generation() {
        synchronized (guard) {
            return Native.storeGeneration(guard.handle());
        }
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
