package io.sill.internal;

/** A checkpoint that has begun. Closing it before it finishes cancels it, and loses no data. */
public final class NativeCheckpoint implements AutoCloseable {
    private final Guard store;
    private final Owned checkpoint;
    private final long id;

    NativeCheckpoint(Guard store, long id, long handle) {
        this.store = store;
        this.checkpoint = new Owned(store, "checkpoint " + id, handle);
        this.id = id;
    }

    public long id() {
        return id;
    }

    /** Makes it durable, while other threads go on using the store. It can be called once. */
    public void finish() {
        store.runLong(alive -> Native.checkpointFinish(checkpoint.take()));
    }

    /**
     * Ends it as files to copy, instead of keeping it: nothing is synced. It can be called once.
     */
    public Export export() {
        return store.callLong(
                alive -> new Export(store, Native.checkpointExport(checkpoint.take())));
    }

    @Override
    public void close() {
        checkpoint.close(Native::checkpointCancel);
    }
}
