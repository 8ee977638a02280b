package io.sill;

import io.sill.internal.NativeStore;

/** What a store said of one of its kept checkpoints. It holds nothing in the store. */
public final class CheckpointInfo {
    private final NativeStore.Kept kept;

    CheckpointInfo(NativeStore.Kept kept) {
        this.kept = kept;
    }

    public long id() {
        return kept.id();
    }

    /** Whether it was the {@link Store#currentCheckpoint}. */
    public boolean isCurrent() {
        return kept.isCurrent();
    }

    /** The size of the files that it needs, which it may share with other checkpoints. */
    public long diskBytes() {
        return kept.diskBytes();
    }

    /** The bytes that it was begun with. */
    public byte[] metadata() {
        return kept.metadata().clone();
    }

    @Override
    public String toString() {
        return "checkpoint " + id();
    }
}
