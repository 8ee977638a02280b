package io.sill.kafka;

import io.sill.internal.NativeStore;
import io.sill.internal.View;

import org.apache.kafka.streams.query.Position;

/**
 * The state at one moment, until its last holder lets go. Taking one adds a layer for later reads
 * to look through, so it is put off until a write would change what somebody is reading.
 */
final class Snapshot {
    private final View view;
    private final Entries live;
    private final long streamTime;
    private final Position position;
    private Entries entries;
    private int holders = 1;

    Snapshot(NativeStore store, Entries live, Position position) {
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

    Snapshot retain() {
        holders++;
        return this;
    }

    void release() {
        if (--holders == 0) {
            view.close();
        }
    }
}
