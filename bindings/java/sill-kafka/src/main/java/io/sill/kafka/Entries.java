package io.sill.kafka;

import io.sill.internal.Batch;
import io.sill.internal.Groups;
import io.sill.internal.Input;
import io.sill.internal.NativeRange;
import io.sill.internal.NativeStore;
import io.sill.internal.NativeTable;
import io.sill.internal.Output;
import io.sill.internal.Rows;
import io.sill.internal.Scan;
import io.sill.internal.Span;
import io.sill.internal.View;

import org.apache.kafka.streams.errors.ProcessorStateException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rows of one store in Sill's tables, as they are now or as a view froze them. The caller holds
 * the store's lock.
 *
 * <pre>
 * table     group            key           time   field   value
 * entries   the key's size   key           time   tag     value
 * by-time   0                tag and key   time
 * </pre>
 *
 * Kafka orders rows by their key and time run together. Among keys of one size that is Sill's order
 * too, hence the groups, which {@link SegmentCursor} merges. A key-value store has only group 0.
 */
final class Entries {
    static final Groups GROUPS = new Groups(0, 32_768);

    /** It also takes all longer keys. */
    static final int LAST_GROUP = GROUPS.end() - 1;

    private static final byte[] EMPTY = {};
    private static final int COUNTED_ROWS_MAX = 4096;

    private final Layout layout;
    private final long bucketMs;
    private final Batch<Output> entries;
    private final Batch<Output> byTime;
    private final Input value;
    private final Rows<Input> page;
    private long streamTime;
    private long firstVisible;
    private long firstKept;
    private long nextPurge = Long.MIN_VALUE;

    Entries(Layout layout, NativeStore store, long bucketMs, long streamTime) {
        this.layout = layout;
        this.bucketMs = bucketMs;
        entries = batch(store.table("entries", NativeTable.Kind.VALUES, bucketMs));
        byTime =
                layout.emitsOnClose()
                        ? batch(store.table("by-time", NativeTable.Kind.VALUES_BY_TIME, bucketMs))
                        : null;
        value = new Input();
        page = new Rows<>(new Input());
        setStreamTime(streamTime);
    }

    /** What {@code live} held at {@code streamTime}, when the view was taken. */
    Entries(Entries live, View view, long streamTime) {
        layout = live.layout;
        bucketMs = live.bucketMs;
        entries = batch(view.table(live.entries.table()));
        byTime = layout.emitsOnClose() ? batch(view.table(live.byTime.table())) : null;
        value = live.value;
        page = live.page;
        setStreamTime(streamTime);
    }

    private static Batch<Output> batch(NativeTable table) {
        return new Batch<>(table, new Output());
    }

    static int groupOf(byte[] key) {
        return Math.min(key.length, LAST_GROUP);
    }

    long bucketMs() {
        return bucketMs;
    }

    long streamTime() {
        return streamTime;
    }

    long firstVisible() {
        return firstVisible;
    }

    long firstKept() {
        return firstKept;
    }

    /** Deletes the row if its value is null. Returns false, and does nothing, if it has expired. */
    boolean write(Row row) {
        if (row.time() < firstKept) {
            return false;
        }
        if (byTime != null) {
            Output key = byTime.key(0, row.time());
            writeTag(key, row.tag());
            key.write(row.key());
            finish(byTime, row.value() == null ? null : EMPTY);
        }
        address(row.key(), row.time(), row.tag());
        finish(entries, row.value());
        if (row.time() > streamTime && layout.isTimed()) {
            setStreamTime(row.time());
            purgeIfDue();
        }
        return true;
    }

    byte[] get(byte[] key, long time, long tag) {
        return time < firstVisible ? null : getKept(key, time, tag);
    }

    private byte[] getKept(byte[] key, long time, long tag) {
        address(key, time, tag);
        return entries.get(value) ? value.readRemaining() : null;
    }

    /** The scan's next page. If all its rows have one key, giving it saves copying it. */
    Row[] read(Scan scan, int rowsMax, byte[] key) {
        entries.scan(scan, rowsMax, page);
        Row[] rows = new Row[page.count()];
        for (int i = 0; i < rows.length; i++) {
            rows[i] =
                    new Row(
                            key != null ? key : page.key(i).readRemaining(),
                            page.time(i),
                            readTag(page.field(i)),
                            page.value(i).readRemaining());
        }
        return rows;
    }

    /** The next page of a scan of the index. */
    Row[] readByTime(Scan scan, int rowsMax) {
        byTime.scan(scan, rowsMax, page);
        List<Row> rows = new ArrayList<>(page.count());
        for (int i = 0; i < page.count(); i++) {
            Input indexed = page.key(i);
            long tag = readTag(indexed);
            byte[] key = indexed.readRemaining();
            byte[] found = getKept(key, page.time(i), tag);
            if (found != null) {
                rows.add(new Row(key, page.time(i), tag, found));
            }
        }
        return rows.toArray(Row[]::new);
    }

    /** The first bucket that ends at or after {@code time}. */
    Optional<NativeTable.Bucket> findBucket(long time) {
        entries.flush();
        return entries.table().findBucket(time);
    }

    /** Of a key-value store. Unless it is small, this counts what merges have yet to drop. */
    long approximateCount() {
        long records = findBucket(0).map(NativeTable.Bucket::records).orElse(0L);
        if (records > COUNTED_ROWS_MAX) {
            return records;
        }
        long count = 0;
        for (Scan scan = new Scan(NativeRange.ALL, Scan.Option.ADDRESSES_ONLY); !scan.isDone(); ) {
            entries.scan(scan, 256, page);
            count += page.count();
        }
        return count;
    }

    /** Hands the waiting writes to the store, for a checkpoint or a view. */
    void flush() {
        entries.flush();
        if (byTime != null) {
            byTime.flush();
        }
    }

    private void address(byte[] key, long time, long tag) {
        entries.key(layout.isTimed() ? groupOf(key) : 0, time).write(key);
        writeTag(entries.field(), tag);
    }

    private static void finish(Batch<Output> batch, byte[] value) {
        if (value == null) {
            batch.delete();
        } else {
            batch.value().write(value);
            batch.put();
        }
    }

    private void writeTag(Output output, long tag) {
        if (layout.isTagged()) {
            output.writeLong(tag);
        }
    }

    private long readTag(Input input) {
        try {
            return layout.isTagged() ? input.readLong() : 0;
        } catch (IOException e) {
            throw new ProcessorStateException(
                    "a row of store " + layout.name() + " is cut short", e);
        }
    }

    private void setStreamTime(long time) {
        streamTime = time;
        firstVisible = layout.firstVisible(time);
        firstKept = layout.firstKept(time);
    }

    /**
     * Drops the buckets that have wholly expired. It deletes a range, since a purge would refuse
     * those times for good, even after the application has raised its retention.
     */
    private void purgeIfDue() {
        if (streamTime < nextPurge) {
            return;
        }
        // Buckets from a far longer retention would take too long, so their rows go one by one.
        boolean byRow = bucketMs > layout.bucketMs() && !layout.suits(bucketMs);
        long stepMs = byRow ? layout.bucketMs() : bucketMs;
        nextPurge = streamTime + Math.min(byRow ? stepMs : stepMs / 8, Long.MAX_VALUE - streamTime);
        if (firstKept >= stepMs) {
            long last = firstKept - firstKept % stepMs - 1;
            NativeRange expired =
                    new NativeRange(0, LAST_GROUP, Long.MIN_VALUE, last, Span.ALL, Span.ALL);
            entries.deleteRange(expired);
            if (byTime != null) {
                byTime.deleteRange(expired);
            }
        }
        entries.table().hintTime(streamTime - layout.windowMs());
    }
}
