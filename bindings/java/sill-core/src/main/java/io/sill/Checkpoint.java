package io.sill;

import io.sill.internal.NativeCheckpoint;

/**
 * A checkpoint that has begun. It holds its state until it is finished or closed, or its store is.
 * Several may be open, and finish in any order.
 */
public final class Checkpoint implements AutoCloseable {
    private final NativeCheckpoint checkpoint;

    Checkpoint(NativeCheckpoint checkpoint) {
        this.checkpoint = checkpoint;
    }

    public long id() {
        return checkpoint.id();
    }

    /**
     * Makes it durable, while other threads go on using the store. That closes it, whatever the
     * outcome. After a failed sync the store refuses writes until it is restored.
     *
     * @throws SillException {@code GONE} if the store was restored since it began
     */
    public void finish() {
        checkpoint.finish();
    }

    /** Cancels it unless it has finished. No data is lost: the next checkpoint covers it. */
    @Override
    public void close() {
        checkpoint.close();
    }
}
