package io.sill.kafka;

import io.sill.internal.NativeRange;
import io.sill.internal.Scan;

import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A scan of a key-value store as it was when the scan began. It reads the live rows until a write
 * lands ahead of it, and a snapshot from then on. The store's lock guards the change.
 */
final class SteadyCursor implements Cursor {
    private final LocalState state;
    private final Set<SteadyCursor> exposed;
    private final boolean backward;
    private final PageCursor pages;
    private Snapshot snapshot;
    private byte[] lastRead;

    /**
     * @param exposed the store's cursors that have pages left and no snapshot
     * @param snapshot one that it now holds, or null for the live rows
     */
    SteadyCursor(
            LocalState state,
            Set<SteadyCursor> exposed,
            Snapshot snapshot,
            NativeRange range,
            boolean backward) {
        this.state = state;
        this.exposed = exposed;
        this.snapshot = snapshot;
        this.backward = backward;
        pages = new PageCursor(state, PageCursor.scan(range, backward), this::readPage);
        pages.fill();
    }

    @Override
    public Row next() {
        return pages.next();
    }

    private Row[] readPage(Entries live, Scan scan, int rowsMax) {
        Row[] rows = (snapshot != null ? snapshot.entries() : live).read(scan, rowsMax, null);
        if (scan.isDone()) {
            close();
        } else if (snapshot == null) {
            lastRead = rows[rows.length - 1].key();
            exposed.add(this);
        }
        return rows;
    }

    /** Takes a snapshot if it has yet to come to {@code key}, and returns whether it did. */
    boolean shieldFrom(byte[] key, Supplier<Snapshot> snapshots) {
        int order = Arrays.compareUnsigned(key, lastRead);
        if (backward ? order < 0 : order > 0) {
            snapshot = snapshots.get();
        }
        return snapshot != null;
    }

    @Override
    public void close() {
        synchronized (state) {
            exposed.remove(this);
            if (snapshot != null) {
                snapshot.release();
                snapshot = null;
            }
        }
    }
}
