package io.sill.kafka;

import io.sill.internal.NativeRange;
import io.sill.internal.Span;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;

/** The scans that window and session stores share. All their bounds are inclusive. */
abstract class TimedStore extends SillStore implements WithRetentionPeriod {
    TimedStore(Layout layout) {
        super(layout);
    }

    TimedStore(TimedStore live) {
        super(live);
    }

    /** With it, Kafka restores only the part of the changelog that has not expired. */
    @Override
    public final long retentionPeriod() {
        return layout.retentionMs();
    }

    /** One key's rows, by time and tag. */
    final Cursor scanKey(Bytes key, long timeFrom, long timeTo, Span tags, boolean backward) {
        byte[] bytes = bytesOf(key);
        int group = Entries.groupOf(bytes);
        Reader reader = reader();
        NativeRange range =
                new NativeRange(
                        group,
                        group,
                        visibleFrom(reader, timeFrom),
                        timeTo,
                        Span.exactly(bytes),
                        tags);
        return new PageCursor(
                reader,
                PageCursor.scan(range, backward),
                (entries, scan, rowsMax) -> entries.read(scan, rowsMax, bytes));
    }

    /** The rows of the keys between two, of which a null is open, in the order of Kafka's cache. */
    final Cursor scanKeys(
            Bytes from, Bytes to, long timeFrom, long timeTo, Span tags, boolean backward) {
        if (from != null && from.equals(to)) {
            return scanKey(from, timeFrom, timeTo, tags, backward);
        }
        Span keys = between(from, to);
        if (keys == null) {
            return Cursor.EMPTY;
        }
        Reader reader = reader();
        NativeRange range =
                new NativeRange(
                        0, Entries.LAST_GROUP, visibleFrom(reader, timeFrom), timeTo, keys, tags);
        return new SegmentCursor(reader, layout, range, backward);
    }

    /** All keys' rows by time, tag and key, in a store that emits on close. */
    final Cursor scanByTime(long timeFrom, long timeTo, boolean backward) {
        Reader reader = reader();
        long first = Math.max(Math.max(timeFrom, 0), reader.read(Entries::firstKept));
        NativeRange range = new NativeRange(0, 0, first, timeTo, Span.ALL, Span.ALL);
        return new PageCursor(reader, PageCursor.scan(range, backward), Entries::readByTime);
    }

    private static long visibleFrom(Reader reader, long time) {
        return Math.max(Math.max(time, 0), reader.read(Entries::firstVisible));
    }
}
