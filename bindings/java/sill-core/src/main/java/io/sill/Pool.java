package io.sill;

import io.sill.internal.Groups;
import io.sill.internal.NativePool;

import java.nio.file.Path;
import java.util.Objects;

/**
 * One memory budget with its worker threads, shared by the stores that are opened in it. The memory
 * is outside the Java heap. At the limit, calls spill to disk and slow down; they do not fail.
 */
public final class Pool implements AutoCloseable {
    /** How to open a pool. It is immutable: start from {@link #DEFAULT}. */
    public static final class Options {
        /** 256 MiB, one worker, and no cap on mapped files. */
        public static final Options DEFAULT = new Options(0, 0, 0);

        private final long memoryBytes;
        private final long mappedBytesMax;
        private final int workers;

        private Options(long memoryBytes, long mappedBytesMax, int workers) {
            this.memoryBytes = memoryBytes;
            this.mappedBytesMax = mappedBytesMax;
            this.workers = workers;
        }

        /** The budget, of at least 1 MiB. Spills and merges take up to 8 MiB beside it. */
        public Options withMemoryBytes(long bytes) {
            return new Options(positive(bytes, "memoryBytes"), mappedBytesMax, workers);
        }

        /** A cap on mapped files, which are page cache but show in RSS. 1 maps nothing. */
        public Options withMappedBytesMax(long bytes) {
            return new Options(memoryBytes, positive(bytes, "mappedBytesMax"), workers);
        }

        /** The threads that spill and merge, up to 64. Each past the first takes 4 MiB. */
        public Options withWorkers(int count) {
            return new Options(memoryBytes, mappedBytesMax, (int) positive(count, "workers"));
        }

        private static long positive(long number, String name) {
            if (number < 1) {
                throw new SillException(
                        SillException.Status.INVALID, name + " must be positive, not " + number);
            }
            return number;
        }
    }

    /** A pool's figures at one moment. */
    public static final class Stats {
        private final NativePool.Stats figures;

        private Stats(NativePool.Stats figures) {
            this.figures = figures;
        }

        /** What the budget counts. */
        public long memoryBytes() {
            return figures.memoryBytes();
        }

        /** The most that it has counted. */
        public long memoryBytesPeak() {
            return figures.memoryBytesPeak();
        }

        /** How often a call had to spill, or wait for a spill, before going on. */
        public long stalls() {
            return figures.stalls();
        }

        @Override
        public String toString() {
            return figures.toString();
        }
    }

    private static final Groups ONE_GROUP = new Groups(0, 1);

    private final NativePool pool;

    private Pool(NativePool pool) {
        this.pool = pool;
    }

    /** Opens a pool with a budget of at least 1 MiB, and the other defaults. */
    public static Pool open(long memoryBytes) {
        return open(Options.DEFAULT.withMemoryBytes(memoryBytes));
    }

    /**
     * Opens a pool. The first one unpacks and loads the native library.
     *
     * @throws UnsatisfiedLinkError if the jar was built for another platform, or no directory lets
     *     the library be written and run; the system property {@code sill.native.dir} names one
     */
    public static Pool open(Options options) {
        return new Pool(
                new NativePool(
                        new NativePool.Options(
                                options.memoryBytes, options.mappedBytesMax, options.workers)));
    }

    /**
     * Opens the store in {@code directory} at its current checkpoint, or makes an empty one. It
     * makes the directory too, but not its parents. Keep it on a local file system.
     *
     * @throws SillException {@code LOCKED} if it is open already; {@code CORRUPT} or {@code
     *     FOREIGN} rather than ever fall back to older state; {@code INVALID} if it has more than
     *     one key group, as the stores of Flink and Kafka Streams do
     */
    public Store openStore(Path directory) {
        Objects.requireNonNull(directory, "directory");
        return new Store(pool.openStore(directory, ONE_GROUP.end(), ONE_GROUP));
    }

    public Stats stats() {
        return new Stats(pool.stats());
    }

    /** Stores that are open go on, and the workers end with the last of them. */
    @Override
    public void close() {
        pool.close();
    }
}
