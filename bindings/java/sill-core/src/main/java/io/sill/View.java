package io.sill;

/** A store as it was at one moment. It keeps files on disk until it is closed. */
public final class View implements AutoCloseable {
    private final Store store;
    private final Owned view;

    View(Store store, long handle) {
        this.store = store;
        this.view = new Owned(store.guard, "the view", handle);
    }

    /** The read-only twin of one of the store's tables. */
    public Table table(Table live) {
        synchronized (store.guard) {
            long table = Native.viewTable(view.handle(), Native.text(live.name()));
            if (table == 0) {
                throw new IllegalArgumentException("the view has no table \"" + live.name() + '"');
            }
            return new Table(store, view, live.name(), live.kind(), table);
        }
    }

    @Override
    public void close() {
        view.close(Native::viewClose);
    }
}
