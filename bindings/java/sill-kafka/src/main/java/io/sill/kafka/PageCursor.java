package io.sill.kafka;

import io.sill.internal.NativeRange;
import io.sill.internal.Scan;

/** The rows of one scan. Its pages start small, since most callers want only a few rows. */
final class PageCursor implements Cursor {
    interface Source {
        Row[] read(Entries entries, Scan scan, int rowsMax);
    }

    private static final int FIRST_PAGE_ROWS = 32;
    private static final int PAGE_ROWS_MAX = 256;
    private static final Row[] NO_ROWS = {};

    private final Reader reader;
    private final Scan scan;
    private final Source source;
    private int pageRows = FIRST_PAGE_ROWS;
    private Row[] rows = NO_ROWS;
    private int next;

    PageCursor(Reader reader, Scan scan, Source source) {
        this.reader = reader;
        this.scan = scan;
        this.source = source;
    }

    PageCursor(Reader reader, Scan scan) {
        this(reader, scan, (entries, same, rowsMax) -> entries.read(same, rowsMax, null));
    }

    static Scan scan(NativeRange range, boolean backward) {
        return backward ? new Scan(range, Scan.Option.BACKWARD) : new Scan(range);
    }

    @Override
    public Row next() {
        fill();
        return next < rows.length ? rows[next++] : null;
    }

    /** Reads a page unless one is at hand. */
    void fill() {
        while (next == rows.length && !scan.isDone()) {
            rows = reader.read(entries -> source.read(entries, scan, pageRows));
            next = 0;
            pageRows = Math.min(2 * pageRows, PAGE_ROWS_MAX);
        }
    }
}
