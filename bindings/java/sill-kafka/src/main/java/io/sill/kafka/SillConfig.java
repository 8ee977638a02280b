package io.sill.kafka;

/**
 * Sill's keys in the configuration of a Streams application. All stores of a process share one
 * pool, which takes its settings from the store that opens first and ends with the last.
 */
public final class SillConfig {
    /**
     * The pool's memory, outside the heap. State beyond it goes to disk, and the jobs that write it
     * take up to 8 MiB more. At least 1 MiB; by default 256 MiB.
     */
    public static final String MEMORY_BYTES = "sill.memory.bytes";

    /**
     * The most bytes of files that the pool maps for point reads. They are page cache, but show in
     * the process's resident memory. By default 0, which is no limit.
     */
    public static final String MAPPED_BYTES = "sill.mapped.bytes";

    /** The pool's threads that spill and merge. Each past the first takes 4 MiB. By default 1. */
    public static final String WORKERS = "sill.workers";

    /**
     * The least time between two checkpoints of a store. A crash loses the commits of at most this
     * long, plus the time that a checkpoint takes, and the changelog brings them back. By default
     * 10,000.
     */
    public static final String CHECKPOINT_INTERVAL_MS = "sill.checkpoint.interval.ms";

    private SillConfig() {}
}
