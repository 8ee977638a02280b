package io.sill.internal;

import java.lang.ref.Reference;
import java.util.Objects;
import java.util.Optional;

/** Entries addressed by (group, key, time, field). A {@link Batch} reads and writes them. */
public final class NativeTable {
    public static final int KEY_SIZE_MAX = 1 << 20;
    public static final int VALUE_SIZE_MAX = 256 << 20;

    public enum Kind {
        /** An entry is one value. */
        VALUES(0, 0),
        /** An entry is a list of items. */
        LISTS(1, 0),
        /** Values that are ordered by time before key, as timers need. */
        VALUES_BY_TIME(0, 1),
        /** Lists in that order. */
        LISTS_BY_TIME(1, 1);

        final int rule;
        final int flags;

        Kind(int rule, int flags) {
            this.rule = rule;
            this.flags = flags;
        }

        boolean holdsLists() {
            return rule == LISTS.rule;
        }
    }

    /** As in {@code sill_bucket_info}: its records include old versions and deletes. */
    public record Bucket(long timeFirst, long timeLast, long records) {}

    private final Guard guard;
    private final Groups groups;
    private final Owned view;
    private final String name;
    private final Kind kind;
    private final long handle;

    NativeTable(NativeStore store, Owned view, String name, Kind kind, long handle) {
        this.guard = store.guard;
        this.groups = store.groups();
        this.view = view;
        this.name = name;
        this.kind = kind;
        this.handle = handle;
    }

    public String name() {
        return name;
    }

    public Kind kind() {
        return kind;
    }

    public Groups groups() {
        return groups;
    }

    /** The host's own bytes about the table. Empty at first, and checkpointed. */
    public byte[] metadata() {
        synchronized (guard) {
            checkOpen();
            return Native.tableMetadata(handle);
        }
    }

    public void setMetadata(byte[] metadata) {
        Objects.requireNonNull(metadata, "metadata");
        synchronized (guard) {
            checkOpen();
            Native.tableSetMetadata(handle, metadata);
        }
    }

    /** Says that buckets before {@code time} will seldom be read, so that they spill first. */
    public void hintTime(long time) {
        synchronized (guard) {
            checkOpen();
            Native.tableHintTime(handle, time);
        }
    }

    /** Deletes every entry before {@code horizon}, and drops later writes there. */
    public void purge(long horizon) {
        synchronized (guard) {
            checkOpen();
            Native.tablePurge(handle, horizon);
        }
    }

    /** The first bucket that ends at or after {@code time}. All its entries may be deleted. */
    public Optional<Bucket> findBucket(long time) {
        synchronized (guard) {
            checkOpen();
            return Optional.ofNullable(Native.tableFindBucket(handle, time))
                    .map(found -> new Bucket(found[0], found[1], found[2]));
        }
    }

    boolean isReadOnly() {
        return view != null;
    }

    /** Runs the request between two offsets. See {@link Native#tableCall}. */
    long call(Block request, int from, int to, Block reply) {
        Objects.checkFromToIndex(from, to, request.capacity());
        try {
            synchronized (guard) {
                return Native.tableCall(
                        checkOpen(),
                        handle,
                        request.address() + from,
                        to - from,
                        reply.address(),
                        reply.capacity());
            }
        } finally {
            Reference.reachabilityFence(request.bytes());
            Reference.reachabilityFence(reply.bytes());
        }
    }

    private long checkOpen() {
        if (view != null) {
            view.handle();
        }
        return guard.handle();
    }
}
