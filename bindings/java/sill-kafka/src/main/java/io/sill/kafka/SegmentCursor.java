package io.sill.kafka;

import io.sill.internal.NativeRange;
import io.sill.internal.NativeTable;
import io.sill.internal.Scan;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;

/**
 * The rows of many keys, in the order that Kafka's cache merges with its own: by segment, and then
 * by the bytes of the key, the time and the tag run together. That is not the order of the keys
 * where one is a prefix of another, so each size of key is scanned by itself.
 */
final class SegmentCursor implements Cursor {
    private record Head(byte[] order, Row row, Cursor rest) {}

    private static final Comparator<Head> ASCENDING =
            (a, b) -> Arrays.compareUnsigned(a.order, b.order);

    private final Reader reader;
    private final Layout layout;
    private final NativeRange range;
    private final boolean backward;
    private final PriorityQueue<Head> heads;
    private Deque<NativeRange> segments;

    /** The only group that is left in the segment, which needs no merging. */
    private Cursor last = EMPTY;

    SegmentCursor(Reader reader, Layout layout, NativeRange range, boolean backward) {
        this.reader = reader;
        this.layout = layout;
        this.range = range;
        this.backward = backward;
        this.heads = new PriorityQueue<>(backward ? ASCENDING.reversed() : ASCENDING);
    }

    @Override
    public Row next() {
        if (segments == null) {
            segments = reader.read(this::findSegments);
        }
        Row row = last.next();
        if (row != null) {
            return row;
        }
        last = EMPTY;
        while (heads.isEmpty() && !segments.isEmpty()) {
            open(backward ? segments.removeLast() : segments.removeFirst());
        }
        Head head = heads.poll();
        if (head == null) {
            return null;
        }
        if (heads.isEmpty()) {
            last = head.rest;
        } else {
            offer(head.rest.next(), head.rest);
        }
        return head.row;
    }

    private Deque<NativeRange> findSegments(Entries entries) {
        Deque<NativeRange> found = new ArrayDeque<>();
        long timeLast = Math.min(range.timeLast(), entries.streamTime());
        for (long time = range.timeFirst(); time <= timeLast; time++) {
            NativeTable.Bucket bucket = entries.findBucket(time).orElse(null);
            if (bucket == null || bucket.timeFirst() > timeLast) {
                break;
            }
            long first = Math.max(time, bucket.timeFirst());
            time =
                    first
                            + Math.min(
                                    layout.segmentMs() - 1 - first % layout.segmentMs(),
                                    range.timeLast() - first);
            found.add(
                    new NativeRange(
                            0, Entries.LAST_GROUP, first, time, range.keys(), range.fields()));
            if (time == Long.MAX_VALUE) {
                break;
            }
        }
        return found;
    }

    private void open(NativeRange segment) {
        for (int group = findGroup(segment, 0); group >= 0; group = findGroup(segment, group + 1)) {
            NativeRange part = segment.inGroup(group);
            Cursor cursor =
                    new PageCursor(
                            reader,
                            backward
                                    ? new Scan(
                                            part, Scan.Option.ACROSS_BUCKETS, Scan.Option.BACKWARD)
                                    : new Scan(part, Scan.Option.ACROSS_BUCKETS));
            if (group < Entries.LAST_GROUP) {
                offer(cursor.next(), cursor);
            } else {
                // These keys differ in size, so only the heap can order them.
                for (Row row = cursor.next(); row != null; row = cursor.next()) {
                    offer(row, EMPTY);
                }
            }
        }
    }

    /** The first group from {@code first} on that has a row in the segment, or -1. */
    private int findGroup(NativeRange segment, int first) {
        if (first > Entries.LAST_GROUP) {
            return -1;
        }
        NativeRange rest =
                new NativeRange(
                        first,
                        Entries.LAST_GROUP,
                        segment.timeFirst(),
                        segment.timeLast(),
                        segment.keys(),
                        segment.fields());
        Scan scan = new Scan(rest, Scan.Option.ACROSS_BUCKETS, Scan.Option.ADDRESSES_ONLY);
        Row[] rows = reader.read(entries -> entries.read(scan, 1, null));
        return rows.length > 0 ? Entries.groupOf(rows[0].key()) : -1;
    }

    private void offer(Row row, Cursor rest) {
        if (row == null) {
            return;
        }
        ByteBuffer order = ByteBuffer.allocate(row.key().length + layout.kind().suffixBytes);
        order.put(row.key()).putLong(row.time());
        if (layout.kind() == Layout.Kind.SESSIONS) {
            order.putLong(row.tag());
        } else {
            order.putInt((int) row.tag());
        }
        heads.add(new Head(order.array(), row, rest));
    }
}
