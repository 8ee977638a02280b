package io.sill.internal;

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.List;

/** One memory budget with its workers, shared by the stores that are opened in it. */
public final class NativePool implements AutoCloseable {
    public static final long MEMORY_BYTES_MIN = 1 << 20;
    public static final int WORKERS_MAX = 64;

    /** As in {@code sill_pool_options}, where 0 picks the default. */
    public record Options(long memoryBytes, long mappedBytesMax, int workers) {}

    /** As in {@code sill_pool_stats}. */
    public record Stats(long memoryBytes, long memoryBytesPeak, long stalls) {}

    /** Some groups of a checkpoint whose {@link Export} was copied to {@code directory}. */
    public record Source(Path directory, byte[] manifest, Groups groups) {}

    private final Guard guard;

    public NativePool(long memoryBytes) {
        this(new Options(memoryBytes, 0, 0));
    }

    public NativePool(Options options) {
        NativeLibrary.load();
        long handle =
                Native.poolOpen(options.memoryBytes(), options.mappedBytesMax(), options.workers());
        guard = new Guard("the pool", handle);
    }

    /** Opens the store in {@code directory} at its last checkpoint, or makes an empty one. */
    public NativeStore openStore(Path directory, int groupCount, Groups owned) {
        byte[] path = Native.path(directory);
        long handle =
                guard.callLong(
                        pool ->
                                Native.storeOpen(
                                        pool, path, groupCount, owned.first(), owned.end()));
        return new NativeStore(directory, owned, handle);
    }

    /**
     * Makes a store in {@code directory} out of the checkpoints of others, for {@link #openStore}.
     * Every file is checked against its hash. Groups that no source has start empty.
     */
    public void importStore(Path directory, Groups owned, List<Source> sources) {
        List<Source> fixed = List.copyOf(sources);
        Output request = new Output();
        describe(request, directory, owned);
        for (Source source : fixed) {
            describe(request, source.directory(), source.groups());
            request.writeSized(source.manifest());
        }
        Block block = request.block();
        try {
            guard.runLong(
                    pool ->
                            Native.importStore(
                                    pool, block.address(), request.size(), fixed.size()));
        } finally {
            Reference.reachabilityFence(block.bytes());
        }
    }

    private static void describe(Output request, Path directory, Groups groups) {
        request.writeSized(Native.path(directory));
        request.writeInt(groups.first());
        request.writeInt(groups.end());
    }

    public Stats stats() {
        long[] stats = guard.callLong(Native::poolStats);
        return new Stats(stats[0], stats[1], stats[2]);
    }

    /** Stores that are open go on, and the pool ends with the last of them. */
    @Override
    public void close() {
        guard.close(Native::poolClose);
    }
}
