package io.sill.internal;

import java.nio.ByteBuffer;
import java.util.Objects;

/** A page of entries, or of items of lists. Reuse it: each read replaces what it holds. */
public final class Rows<I extends Input> {
    // Offsets in a page and in a row, whose format is in table_calls.c.
    private static final int MORE = 4;
    private static final int BOOKMARK_SIZE = 8;
    private static final int BOOKMARK = 12;
    static final int TIME = 4;
    static final int GROUP = 12;
    static final int KEY_SIZE = 16;
    static final int FIELD_SIZE = 20;
    static final int VALUE_SIZE = 24;
    static final int HEADER_SIZE = 28;

    private final I input;
    private ByteBuffer bytes;
    private int[] offsets = new int[16];
    private int count;
    private int size;
    private boolean more;

    /** The page lives in {@code input}, and ends with any other read into that. */
    public Rows(I input) {
        this.input = input;
    }

    I input() {
        return input;
    }

    void clear() {
        count = 0;
        size = 0;
        more = false;
    }

    void index() {
        bytes = ((Input) input).block().bytes();
        int rows = bytes.getInt(0);
        if (rows > offsets.length) {
            offsets = new int[Math.max(rows, 2 * offsets.length)];
        }
        int at = BOOKMARK + bytes.getInt(BOOKMARK_SIZE);
        for (int row = 0; row < rows; row++) {
            offsets[row] = at;
            at += HEADER_SIZE + keySize(at) + fieldSize(at) + bytes.getInt(at + VALUE_SIZE);
        }
        count = rows;
        size = at;
        more = bytes.getInt(MORE) != 0;
    }

    byte[] bookmark() {
        return show(BOOKMARK, bytes.getInt(BOOKMARK_SIZE)).readRemaining();
    }

    public int count() {
        return count;
    }

    /** The memory that the rows take. */
    public int sizeBytes() {
        return size;
    }

    /** Whether the page ended at a limit, so that more rows may follow. */
    public boolean hasMore() {
        return more;
    }

    /** False for the items of a list after its first. */
    public boolean startsEntry(int row) {
        int at = offset(row);
        return bytes.getInt(at) != 0;
    }

    public int group(int row) {
        int at = offset(row);
        return bytes.getInt(at + GROUP);
    }

    public long time(int row) {
        int at = offset(row);
        return bytes.getLong(at + TIME);
    }

    /** Shows the key, in place of whatever the page's one input showed before. */
    public I key(int row) {
        int at = offset(row);
        return show(at + HEADER_SIZE, keySize(at));
    }

    public I field(int row) {
        int at = offset(row);
        return show(at + HEADER_SIZE + keySize(at), fieldSize(at));
    }

    public I value(int row) {
        int at = offset(row);
        return show(at + HEADER_SIZE + keySize(at) + fieldSize(at), bytes.getInt(at + VALUE_SIZE));
    }

    /** Compares a row's key with the bytes between two offsets, in Sill's order. */
    public int compareKey(int row, byte[] other, int from, int to) {
        int at = offset(row);
        int keySize = keySize(at);
        for (int i = 0; i < Math.min(keySize, to - from); i++) {
            int order = Byte.compareUnsigned(bytes.get(at + HEADER_SIZE + i), other[from + i]);
            if (order != 0) {
                return order;
            }
        }
        return keySize - (to - from);
    }

    private int offset(int row) {
        return offsets[Objects.checkIndex(row, count)];
    }

    private int keySize(int at) {
        return bytes.getInt(at + KEY_SIZE);
    }

    private int fieldSize(int at) {
        return bytes.getInt(at + FIELD_SIZE);
    }

    private I show(int offset, int length) {
        ((Input) input).show(offset, length);
        return input;
    }
}
