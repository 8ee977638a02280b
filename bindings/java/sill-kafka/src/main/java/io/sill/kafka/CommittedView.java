package io.sill.kafka;

import io.sill.Store;
import io.sill.View;

import org.apache.kafka.streams.query.Position;

/**
 * The state as of the last commit, for queries at {@code READ_COMMITTED}. It is taken at the first
 * write after a commit. That adds a layer for later reads to look through, so a store takes none
 * until a query has asked.
 */
final class CommittedView {
    private final View view;
    private final Entries live;
    private final long streamTime;
    private final Position position;
    private Entries entries;

    CommittedView(Store store, Entries live, Position position) {
        live.flush();
        this.view = store.view();
        this.live = live;
        this.streamTime = live.streamTime();
        this.position = position.copy();
    }

    Entries entries() {
        if (entries == null) {
            entries = new Entries(live, view, streamTime);
        }
        return entries;
    }

    Position position() {
        return position;
    }

    void close() {
        view.close();
    }
}
