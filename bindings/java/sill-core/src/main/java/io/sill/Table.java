package io.sill;

import io.sill.internal.Batch;
import io.sill.internal.Buffers;
import io.sill.internal.Input;
import io.sill.internal.NativeStore;
import io.sill.internal.NativeTable;
import io.sill.internal.Output;
import io.sill.internal.Rows;
import io.sill.internal.Scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Entries by {@link Address}, in memory or spilled. A value, or an item of a list, may take 256
 * MiB. A write is seen by every later call, and never reads the disk.
 *
 * <p>{@link Store#openTable} opens a table, and it closes with its store.
 */
public final class Table {
    /** What an entry is. Later releases may add to these. */
    public enum Rule {
        /** One value. */
        REPLACE,
        /** A list of items. */
        APPEND
    }

    /** What a table is, for all its life. It is immutable: start from {@link #DEFAULT}. */
    public static final class Options {
        /** Single values in one bucket, in the order of their keys. */
        public static final Options DEFAULT = new Options(Rule.REPLACE, 0, false);

        private final Rule rule;
        private final boolean timeMajor;
        final long bucketSpan;

        private Options(Rule rule, long bucketSpan, boolean timeMajor) {
            this.rule = rule;
            this.bucketSpan = bucketSpan;
            this.timeMajor = timeMajor;
        }

        public Options withRule(Rule entryRule) {
            return new Options(Objects.requireNonNull(entryRule, "rule"), bucketSpan, timeMajor);
        }

        /**
         * Entries that share {@code floor(time / span)} are a bucket, which is spilled and purged
         * as one. A window's length suits it. Keep live buckets to some thousands; 0 makes one.
         */
        public Options withBucketSpan(long span) {
            return new Options(rule, span, timeMajor);
        }

        /** Orders a bucket by (time, key, field), as timers need, not by (key, time, field). */
        public Options withTimeMajor(boolean byTime) {
            return new Options(rule, bucketSpan, byTime);
        }

        NativeTable.Kind kind() {
            if (rule == Rule.APPEND) {
                return timeMajor ? NativeTable.Kind.LISTS_BY_TIME : NativeTable.Kind.LISTS;
            }
            return timeMajor ? NativeTable.Kind.VALUES_BY_TIME : NativeTable.Kind.VALUES;
        }
    }

    private static final byte[] EMPTY = {};

    private final NativeStore store;

    /** Its monitor guards the batch too, in which no write ever waits. */
    private final Buffers buffers;

    private final Batch<Output> batch;
    private final Input reply;
    private final Rows<Input> rows;

    Table(NativeStore store, NativeTable table, Buffers buffers) {
        this.store = store;
        this.buffers = buffers;
        this.batch = buffers.batchFor(table);
        this.reply = buffers.reply();
        this.rows = buffers.rows();
    }

    public String name() {
        return batch.table().name();
    }

    /** The entry's value, or null if there is none. For lists, use {@link #readList}. */
    public byte[] get(Address address) {
        synchronized (buffers) {
            start(address);
            return batch.get(reply) ? reply.readRemaining() : null;
        }
    }

    /**
     * Sets the entry. A list becomes this one item.
     *
     * @return false if the write was dropped, since its time has been purged
     */
    public boolean put(Address address, byte[] value) {
        return write(Batch.Write.PUT, address, value);
    }

    /**
     * Adds an item to the end of a list, in a table of {@link Rule#APPEND}.
     *
     * @return false if the write was dropped, since its time has been purged
     */
    public boolean append(Address address, byte[] item) {
        return write(Batch.Write.APPEND, address, item);
    }

    /** Deletes the entry, if there is one. */
    public void delete(Address address) {
        write(Batch.Write.DELETE, address, EMPTY);
    }

    /** Deletes the entries in a range. After a failure some may be left; call it again. */
    public void deleteRange(Range range) {
        synchronized (buffers) {
            batch.deleteRange(range.toNative());
        }
    }

    /**
     * Deletes every entry with a time below {@code horizon}, at a cost per file rather than per
     * entry, and drops later writes there. Only a restore takes the horizon back. The disk returns
     * once no kept checkpoint needs it.
     */
    public void purge(long horizon) {
        batch.table().purge(horizon);
    }

    /**
     * The entries in a range, one bucket after another, with a row for each item of a list. They
     * are read as you iterate, not by this call.
     *
     * <p>An iterator reads a page at a time and holds nothing in the store, so it needs no closing.
     * The table may be written meanwhile. Later pages show those writes and the page in hand does
     * not, so a row ahead of the iterator may come as it was before. After a restore, reading the
     * next page throws {@code GONE}.
     */
    public Iterable<Row> scan(Range range) {
        return walk(range);
    }

    /** As {@link #scan}, in the reverse order. The items of one list still come first to last. */
    public Iterable<Row> scanBackward(Range range) {
        return walk(range, Scan.Option.BACKWARD);
    }

    /**
     * The items of a list, a page at a time as in {@link #scan}. An absent list is empty. An
     * iterator goes by position: if the list is replaced meanwhile, it goes on in the new one.
     */
    public Iterable<byte[]> readList(Address address) {
        Address copy = Address.of(address.key().clone(), address.time(), address.field().clone());
        return () -> new Pages<>(store, firstItem -> readItems(copy, firstItem));
    }

    /**
     * Up to {@code rowsMax} of the first entries with times through {@code timeLast}: the timers
     * that are due. The table must be time-major and hold no lists. Delete the rows that are dealt
     * with, and ask again until there are none.
     */
    public List<Row> earliest(long timeLast, int rowsMax) {
        if (rowsMax < 1) {
            throw new SillException(
                    SillException.Status.INVALID, "rowsMax must be positive, not " + rowsMax);
        }
        synchronized (buffers) {
            batch.earliest(batch.table().groups(), timeLast, rowsMax, rows);
            return copyPage(this::copyRow).elements();
        }
    }

    private void start(Address address) {
        batch.key(0, address.time()).write(address.key());
        batch.field().write(address.field());
    }

    private boolean write(Batch.Write write, Address address, byte[] value) {
        Objects.requireNonNull(value, "value");
        synchronized (buffers) {
            start(address);
            batch.value().write(value);
            return batch.writeNow(write);
        }
    }

    private Iterable<Row> walk(Range range, Scan.Option... options) {
        Objects.requireNonNull(range, "range");
        return () -> {
            Scan scan = new Scan(range.toNative(), options);
            return new Pages<>(store, rowsRead -> readRows(scan));
        };
    }

    private Pages.Page<Row> readRows(Scan scan) {
        synchronized (buffers) {
            batch.scan(scan, 0, rows);
            return copyPage(this::copyRow);
        }
    }

    private Pages.Page<byte[]> readItems(Address address, long firstItem) {
        synchronized (buffers) {
            start(address);
            batch.readList(firstItem, rows);
            return copyPage(row -> rows.value(row).readRemaining());
        }
    }

    private <T> Pages.Page<T> copyPage(IntFunction<T> copy) {
        List<T> elements = new ArrayList<>(rows.count());
        for (int row = 0; row < rows.count(); row++) {
            elements.add(copy.apply(row));
        }
        return new Pages.Page<>(elements, rows.hasMore());
    }

    private Row copyRow(int row) {
        byte[] key = rows.key(row).readRemaining();
        byte[] field = rows.field(row).readRemaining();
        return new Row(Address.of(key, rows.time(row), field), rows.value(row).readRemaining());
    }
}
