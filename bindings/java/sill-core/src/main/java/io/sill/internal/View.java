package io.sill.internal;

/** A store as it was at one moment. It keeps files on disk until it is closed. */
public final class View implements AutoCloseable {
    private final NativeStore store;
    private final Owned view;

    View(NativeStore store, long handle) {
        this.store = store;
        this.view = new Owned(store.guard, "the view", handle);
    }

    /** The read-only twin of one of the store's tables. */
    public NativeTable table(NativeTable live) {
        synchronized (store.guard) {
            long table = Native.viewTable(view.handle(), Native.text(live.name()));
            if (table == 0) {
                throw new IllegalArgumentException("the view has no table \"" + live.name() + '"');
            }
            return new NativeTable(store, view, live.name(), live.kind(), table);
        }
    }

    @Override
    public void close() {
        view.close(Native::viewClose);
    }
}
