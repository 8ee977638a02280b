package io.sill.internal;

/** Keys or fields between two bounds, compared as unsigned bytes. It borrows its arrays. */
public final class Span {
    private static final byte[] EMPTY = {};
    private static final int OPEN = 0;
    private static final int BEFORE = 1;
    private static final int THROUGH = 2;
    private static final int PREFIX = 3;

    public static final Span ALL = from(EMPTY);

    private final int kind;
    private final byte[] from;
    private final byte[] to;

    private Span(int kind, byte[] from, byte[] to) {
        this.kind = kind;
        this.from = from;
        this.to = to;
    }

    public static Span from(byte[] first) {
        return new Span(OPEN, first, EMPTY);
    }

    public static Span before(byte[] first, byte[] end) {
        return new Span(BEFORE, first, end);
    }

    public static Span through(byte[] first, byte[] last) {
        return new Span(THROUGH, first, last);
    }

    public static Span exactly(byte[] bytes) {
        return through(bytes, bytes);
    }

    public static Span prefix(byte[] prefix) {
        return new Span(PREFIX, prefix, prefix);
    }

    void writeTo(Output request) {
        request.writeInt(kind);
        request.writeSized(from);
        request.writeSized(to);
    }
}
