package io.sill.internal;

import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Keeps the native handle of a pool or store alive while calls use it. A short call holds the
 * monitor. A long one is only counted, so that others can go on beside it.
 */
final class Guard {
    private final String name;
    private long handle;
    private boolean closing;
    private int longCalls;

    Guard(String name, long handle) {
        this.name = name;
        this.handle = handle;
    }

    /** For the holder of the monitor. */
    boolean isOpen() {
        return !closing;
    }

    /** For the holder of the monitor, and good until it lets go. */
    long handle() {
        if (closing) {
            throw new IllegalStateException(name + " is closed");
        }
        return handle;
    }

    <T> T callLong(LongFunction<T> call) {
        long entered;
        synchronized (this) {
            entered = handle();
            longCalls++;
        }
        try {
            return call.apply(entered);
        } finally {
            synchronized (this) {
                longCalls--;
                notifyAll();
            }
        }
    }

    void runLong(LongConsumer call) {
        callLong(
                entered -> {
                    call.accept(entered);
                    return null;
                });
    }

    /** Refuses new calls, waits for those under way, and frees the handle once. */
    synchronized void close(LongConsumer free) {
        closing = true;
        boolean interrupted = false;
        while (longCalls > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (handle != 0) {
            free.accept(handle);
            handle = 0;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
