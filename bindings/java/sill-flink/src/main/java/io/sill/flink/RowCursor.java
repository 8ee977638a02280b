package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.Rows;
import io.sill.internal.Scan;

/** Steps through a scan row by row. It needs no closing. */
final class RowCursor {
    private static final int PAGE_ROWS = 1024;

    final Rows<InputView> rows;
    private final Batch<OutputView> batch;
    private final Scan scan;
    int row = -1;

    RowCursor(Batch<OutputView> batch, Scan scan) {
        this(batch, scan, InputView.newRows());
    }

    RowCursor(Batch<OutputView> batch, Scan scan, Rows<InputView> rows) {
        this.batch = batch;
        this.scan = scan;
        this.rows = rows;
    }

    boolean next() {
        if (row < 0 || row + 1 >= rows.count()) {
            batch.scan(scan, PAGE_ROWS, rows);
            row = -1;
        }
        return ++row < rows.count();
    }

    static int countEntries(Batch<OutputView> batch) {
        RowCursor cursor =
                new RowCursor(batch, new Scan(NativeRange.ALL, Scan.Option.ADDRESSES_ONLY));
        int count = 0;
        while (cursor.next()) {
            count++;
        }
        return count;
    }
}
