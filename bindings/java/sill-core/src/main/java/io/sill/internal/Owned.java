package io.sill.internal;

import java.util.function.LongConsumer;

/** A native handle that ends when it is closed, or else with its store. */
final class Owned {
    private final Guard store;
    private final String name;
    private long handle;

    Owned(Guard store, String name, long handle) {
        this.store = store;
        this.name = name;
        this.handle = handle;
    }

    /** For the holder of the store's monitor, and good until it lets go. */
    long handle() {
        store.handle();
        if (handle == 0) {
            throw new IllegalStateException(name + " is closed");
        }
        return handle;
    }

    /** Hands the handle to a call that ends it. */
    long take() {
        synchronized (store) {
            long taken = handle();
            handle = 0;
            return taken;
        }
    }

    void close(LongConsumer free) {
        synchronized (store) {
            if (handle != 0 && store.isOpen()) {
                free.accept(take());
            }
        }
    }
}
