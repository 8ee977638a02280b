package io.sill.kafka;

import io.sill.internal.NativeCheckpoint;
import io.sill.internal.NativeStore;

import org.apache.kafka.streams.errors.ProcessorStateException;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Turns some of a store's commits into checkpoints. One begins only while the state is exactly as
 * the last commit left it, so recovery never sees a write that was not committed. Beginning only
 * freezes the state: the pool's thread writes and syncs it.
 *
 * <p>Callers hold the store's lock. A checkpoint finishes without it.
 */
final class Checkpointer {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Object lock;
    private final NativeStore store;
    private final Supplier<byte[]> seal;
    private final ScheduledExecutorService thread;
    private final long intervalNanos;
    private final boolean holdsEachCommit;
    private final AtomicLong finished = new AtomicLong();
    private long lastId;
    private long lastBeginNanos = System.nanoTime();
    private Finishing finishing;
    private NativeCheckpoint held;
    private Future<?> timer;
    private boolean closed;
    private volatile RuntimeException failure;

    private boolean writtenSinceCommit;
    private boolean commitIsUnsaved;

    /**
     * @param seal hands the waiting writes to the store, and returns the metadata
     * @param holdsEachCommit whether a close must save the last commit even if writes have followed
     *     it
     */
    Checkpointer(
            Object lock,
            NativeStore store,
            Supplier<byte[]> seal,
            ScheduledExecutorService thread,
            long intervalMs,
            boolean holdsEachCommit) {
        this.holdsEachCommit = holdsEachCommit;
        this.lock = lock;
        this.store = store;
        this.seal = seal;
        this.thread = thread;
        this.intervalNanos = TimeUnit.MILLISECONDS.toNanos(intervalMs);
        this.lastId = store.currentId();
    }

    long finishedCount() {
        return finished.get();
    }

    boolean isAtCommit() {
        return !writtenSinceCommit;
    }

    /** Comes before the write. */
    void noteWrite() {
        if (holdsEachCommit && canSave()) {
            hold();
        }
        writtenSinceCommit = true;
    }

    void noteCommit(boolean offsetsMoved) {
        commitIsUnsaved |= writtenSinceCommit || offsetsMoved;
        writtenSinceCommit = false;
    }

    /** Also reports the failure of an earlier checkpoint. */
    void commit(boolean offsetsMoved) {
        noteCommit(offsetsMoved);
        reportFailure();
        saveIfDue();
    }

    /** Begins a checkpoint of the last commit without waiting for its time, if it still can. */
    void saveNow() {
        if (canSave()) {
            awaitFinish();
            hold();
            thread.execute(takeHeld());
        }
    }

    /** Leaves the store without a checkpoint, so that a crash would leave it empty. */
    void dropLast() {
        awaitFinish();
        store.commit(lastId);
        store.dropCheckpoint(lastId);
        commitIsUnsaved = true;
    }

    /**
     * Returns once the last commit is durable, unless writes have followed it and it is not held.
     */
    void close() {
        closed = true;
        if (timer != null) {
            timer.cancel(false);
        }
        awaitFinish();
        reportFailure();
        if (canSave()) {
            hold();
        }
        if (held != null) {
            takeHeld().run();
            reportFailure();
        }
    }

    private boolean canSave() {
        return commitIsUnsaved && !writtenSinceCommit;
    }

    private void saveIfDue() {
        if (!canSave()) {
            return;
        }
        long waitNanos = intervalNanos - (System.nanoTime() - lastBeginNanos);
        if (waitNanos <= 0 && (finishing == null || finishing.done)) {
            saveNow();
        } else if (timer == null) {
            // For when no further commit comes.
            timer =
                    thread.schedule(
                            this::onTimer, Math.max(waitNanos, RETRY_NANOS), TimeUnit.NANOSECONDS);
        }
    }

    private void onTimer() {
        synchronized (lock) {
            timer = null;
            try {
                if (!closed) {
                    saveIfDue();
                }
            } catch (RuntimeException e) {
                failure = e;
            }
        }
    }

    private void hold() {
        if (held != null) {
            held.close();
            held = null;
        }
        held = store.beginCheckpoint(++lastId, seal.get());
    }

    private Finishing takeHeld() {
        finishing = new Finishing(held);
        held = null;
        lastBeginNanos = System.nanoTime();
        commitIsUnsaved = false;
        return finishing;
    }

    /** Does the work itself if the thread, which all stores share, has not come to it. */
    private void awaitFinish() {
        if (finishing != null) {
            finishing.run();
        }
    }

    private void reportFailure() {
        RuntimeException cause = failure;
        if (cause != null) {
            failure = null;
            commitIsUnsaved = true;
            throw new ProcessorStateException(
                    "A checkpoint of " + store.directory() + " failed: " + cause.getMessage(),
                    cause);
        }
    }

    private final class Finishing implements Runnable {
        private final NativeCheckpoint checkpoint;
        private volatile boolean done;

        Finishing(NativeCheckpoint checkpoint) {
            this.checkpoint = checkpoint;
        }

        @Override
        public synchronized void run() {
            if (done) {
                return;
            }
            try {
                checkpoint.finish();
                store.commit(checkpoint.id());
                finished.incrementAndGet();
            } catch (RuntimeException e) {
                failure = e;
            } finally {
                done = true;
            }
        }
    }
}
