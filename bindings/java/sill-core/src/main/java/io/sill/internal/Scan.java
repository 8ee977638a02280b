package io.sill.internal;

/**
 * A walk over a range, a page at a time, with {@link Batch#scan}. It holds nothing in the store, so
 * it needs no closing, and it sees the writes made ahead of it.
 */
public final class Scan {
    /** The flags of {@code sill_scan}, in the order of their bits. */
    public enum Option {
        BACKWARD,
        ACROSS_BUCKETS,
        ADDRESSES_ONLY
    }

    private static final byte[] START = {};

    private final NativeRange range;
    private final int flags;
    private byte[] bookmark = START;
    private boolean done;

    public Scan(NativeRange range, Option... options) {
        int bits = 0;
        for (Option option : options) {
            bits |= 1 << option.ordinal();
        }
        this.range = range;
        this.flags = bits;
    }

    /** Whether the last page has been read. */
    public boolean isDone() {
        return done;
    }

    void writeTo(Output request, int rowsMax) {
        range.writeTo(request);
        request.writeInt(flags);
        request.writeInt(rowsMax);
        request.writeSized(bookmark);
    }

    void movePast(Rows<?> page) {
        done = !page.hasMore();
        if (!done) {
            bookmark = page.bookmark();
        }
    }
}
