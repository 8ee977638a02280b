package io.sill.internal;

import io.sill.SillException;

import java.nio.ByteBuffer;

/**
 * One thread's way into one table. An operation is serialized in place, part by part:
 *
 * <pre>
 * batch.key(group, time).writeLong(user);
 * batch.value().writeInt(clicks);
 * batch.put();
 * </pre>
 *
 * <p>Writes wait here and reach the store together, so that their cache misses overlap. A read
 * takes them along in its own crossing, and so sees them. Other batches, views and checkpoints see
 * them after {@link #flush}. An operation that is left unfinished is forgotten.
 *
 * <p>A write that can never succeed throws at once. If waiting writes fail, as on a full disk, some
 * of them are lost, and so every later read or flush fails too.
 */
public final class Batch<O extends Output> {
    /** The writes of {@code sill_op_kind}. */
    public enum Write {
        PUT(1),
        DELETE(3),
        APPEND(4);

        private final int kind;

        Write(int kind) {
            this.kind = kind;
        }
    }

    // The queries, whose format is in table_calls.c.
    private static final int GET = 0;
    private static final int LIST = 16;
    private static final int SCAN = 17;
    private static final int EARLIEST = 18;
    private static final int ERASE = 19;

    private static final int WAITING_BYTES_MAX = 16 << 10;

    /** Rarely, since the old memory waits for the collector, and the next value may be huge too. */
    private static final int CALLS_PER_TRIM = 1024;

    private static final int UNSET = -1;

    private final NativeTable table;
    private final O host;
    private final Output request;
    private int waitingBytes;
    private int callsSinceTrim;
    private boolean started;
    private int keyEnd;
    private int fieldEnd;
    private RuntimeException failure;

    /** The batch lives in {@code output}, which must serve nothing else while writes wait. */
    public Batch(NativeTable table, O output) {
        this.table = table;
        this.host = output;
        this.request = output;
    }

    public NativeTable table() {
        return table;
    }

    /** Starts an operation on one entry, and returns where to write its key. */
    public O key(int group, long time) {
        started = false;
        if (!table.groups().contains(group)) {
            throw new SillException(
                    SillException.Status.INVALID,
                    "group " + group + " is not one of the store's: " + table.groups());
        }
        request.truncate(waitingBytes);
        int at = request.claim(Rows.HEADER_SIZE);
        request.block().bytes().putLong(at + Rows.TIME, time).putInt(at + Rows.GROUP, group);
        started = true;
        keyEnd = UNSET;
        fieldEnd = UNSET;
        return host;
    }

    /** Ends the key, and returns where to write the field. Without this call it is empty. */
    public O field() {
        if (keyEnd == UNSET) {
            keyEnd = request.size();
        }
        return host;
    }

    /** Ends the address, and returns where to write the value. Without this call it is empty. */
    public O value() {
        if (fieldEnd == UNSET) {
            fieldEnd = request.size();
        }
        return field();
    }

    /** Sets the entry. A list becomes this one item. */
    public void put() {
        write(Write.PUT);
    }

    public void append() {
        if (!table.kind().holdsLists()) {
            started = false;
            throw new SillException(
                    SillException.Status.INVALID, "table \"" + table.name() + "\" holds no lists");
        }
        write(Write.APPEND);
    }

    public void delete() {
        write(Write.DELETE);
    }

    /**
     * Ends the operation as a write that does not wait, so that a failure is its own. Returns false
     * if its time has been purged.
     */
    public boolean writeNow(Write write) {
        endEntry(write.kind);
        long reply = send(request.size(), request.block());
        trimIfDue();
        return reply != Native.LAST_WRITE_EXPIRED;
    }

    /** Shows the entry's value in {@code value}, or returns false if there is none. */
    public boolean get(Input value) {
        endEntry(GET);
        int size = ask(value);
        value.show(0, Math.max(size, 0));
        return size >= 0;
    }

    /** Reads a page of the entry's list, as the values of rows. An absent list is an empty one. */
    public void readList(long firstItem, Rows<?> page) {
        endEntry(LIST);
        request.writeLong(firstItem);
        ask(page);
    }

    /** Reads the next page of a scan: up to {@code rowsMax} rows, or 0 for the default. */
    public void scan(Scan scan, int rowsMax, Rows<?> page) {
        if (scan.isDone()) {
            page.clear();
            return;
        }
        startQuery(SCAN);
        scan.writeTo(request, rowsMax);
        ask(page);
        scan.movePast(page);
    }

    /**
     * The first entries of a {@link NativeTable.Kind#VALUES_BY_TIME} table, by time, group and key.
     */
    public void earliest(Groups groups, long timeLast, int rowsMax, Rows<?> page) {
        startQuery(EARLIEST);
        request.writeInt(groups.first());
        request.writeInt(groups.end());
        request.writeLong(timeLast);
        request.writeInt(rowsMax);
        ask(page);
    }

    public void deleteRange(NativeRange range) {
        startQuery(ERASE);
        range.writeTo(request);
        send(request.size(), request.block());
    }

    public void flush() {
        started = false;
        if (waitingBytes > 0 || failure != null) {
            send(waitingBytes, request.block());
            trimIfDue();
        }
    }

    private void write(Write write) {
        if (table.isReadOnly()) {
            throw new SillException(SillException.Status.READ_ONLY, "a view takes no writes");
        }
        endEntry(write.kind);
        waitingBytes = request.size();
        if (waitingBytes >= WAITING_BYTES_MAX) {
            flush();
        }
    }

    private void endEntry(int kind) {
        if (!started) {
            throw new IllegalStateException("an operation starts with key()");
        }
        started = false;
        value();
        int at = waitingBytes;
        ByteBuffer bytes = request.block().bytes();
        bytes.putInt(at, kind);
        bytes.putInt(
                at + Rows.KEY_SIZE,
                checkSize("key", keyEnd - at - Rows.HEADER_SIZE, NativeTable.KEY_SIZE_MAX));
        bytes.putInt(
                at + Rows.FIELD_SIZE,
                checkSize("field", fieldEnd - keyEnd, NativeTable.KEY_SIZE_MAX));
        bytes.putInt(
                at + Rows.VALUE_SIZE,
                checkSize("value", request.size() - fieldEnd, NativeTable.VALUE_SIZE_MAX));
    }

    private int checkSize(String part, int size, int sizeMax) {
        if (size > sizeMax) {
            throw tooLarge(part, size, sizeMax);
        }
        return size;
    }

    private SillException tooLarge(String part, int size, int sizeMax) {
        return new SillException(
                SillException.Status.LIMIT,
                "a %s of %d bytes for table \"%s\" is past the limit of %d"
                        .formatted(part, size, table.name(), sizeMax));
    }

    private void startQuery(int kind) {
        started = false;
        request.truncate(waitingBytes);
        request.writeInt(kind);
    }

    private void ask(Rows<?> page) {
        page.clear();
        ask(page.input());
        page.index();
    }

    private int ask(Input reply) {
        if (callsSinceTrim == 0) {
            reply.trim();
        }
        int query = waitingBytes;
        long size = send(request.size(), reply.block());
        while (size > reply.block().capacity()) {
            reply.grow(size);
            size = table.call(request.block(), query, request.size(), reply.block());
        }
        trimIfDue();
        return (int) size;
    }

    private void trimIfDue() {
        if (++callsSinceTrim == CALLS_PER_TRIM) {
            callsSinceTrim = 0;
            request.trim();
        }
    }

    private long send(int size, Block reply) {
        boolean hasWrites = waitingBytes > 0;
        waitingBytes = 0;
        if (failure != null) {
            throw new IllegalStateException(
                    "earlier writes to table \"" + table.name() + "\" failed", failure);
        }
        try {
            return table.call(request.block(), 0, size, reply);
        } catch (RuntimeException e) {
            failure = hasWrites ? e : null;
            throw e;
        }
    }
}
