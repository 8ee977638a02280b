package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.Rows;
import io.sill.internal.Scan;
import io.sill.internal.Span;

import org.apache.flink.api.common.typeutils.TypeSerializer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets a window go at a stroke, although Flink reads and clears it key by key.
 *
 * <p>A window's timers fire in the order in which its bucket is sorted. So after a streak of
 * deletes in that order, this scans the bucket instead. As long as each delete is of the scan's
 * next entry, reads come from the scan's page and the delete only moves the scan on. At its end the
 * bucket is dropped, and no delete was ever written or merged.
 *
 * <p>The entries that the scan has passed are gone for the caller but still in the store. Whatever
 * could see them, or change the bucket, must first {@link #end} the drain, which deletes them.
 */
final class WindowDrain {
    /** Where to read an entry. */
    enum Place {
        NOWHERE,
        PAGE,
        STORE
    }

    private static final int STREAK_MIN = 32;
    private static final int STREAK_MAX = 1 << 20;
    private static final int PAGE_ROWS_MIN = 16;
    private static final int PAGE_ROWS_MAX = 4096;

    private final Batch<OutputView> batch;
    private final boolean isEnabled;
    private final Rows<InputView> rows = InputView.newRows();

    private long streakTime;
    private int streakGroup;
    private int streak;

    /** It doubles after a drain that was cut short, and falls back as streaks keep coming. */
    private int streakNeeded = STREAK_MIN;

    /** Null unless a bucket is being drained. */
    private Scan scan;

    private long time;

    /** The first row of the first entry that is left. */
    private int row;

    private long passed;

    WindowDrain(Batch<OutputView> batch, boolean isEnabled) {
        this.batch = batch;
        this.isEnabled = isEnabled;
    }

    Place find(EntryKey<?> key) {
        int order = isDraining(key) ? key.compareTo(rows, row) : 1;
        if (order < 0) {
            return Place.NOWHERE;
        }
        return order == 0 && (endOfEntry() < rows.count() || scan.isDone())
                ? Place.PAGE
                : Place.STORE;
    }

    /** The value that was found in the page. */
    InputView value() {
        return rows.value(row);
    }

    /** The list that was found in the page. */
    <T> List<T> list(TypeSerializer<T> serializer) throws IOException {
        int end = endOfEntry();
        List<T> elements = new ArrayList<>(end - row);
        for (int item = row; item < end; item++) {
            ListItems.readItem(rows.value(item), serializer, elements);
        }
        return elements;
    }

    void beforeWrite(EntryKey<?> key) {
        if (key.time() == streakTime) {
            streak = 0;
        }
        if (isDraining(key)) {
            end();
        }
    }

    void delete(EntryKey<?> key) {
        if (isDraining(key)) {
            int order = key.compareTo(rows, row);
            if (order == 0) {
                passEntry();
            }
            if (order <= 0) {
                return;
            }
            end();
        }
        key.start(batch);
        batch.delete();
        if (isEnabled) {
            extendStreak(key);
        }
    }

    void end() {
        if (scan == null) {
            return;
        }
        if (passed > 0) {
            int group = rows.group(row);
            Span keys = Span.before(new byte[0], rows.key(row).readRemaining());
            batch.deleteRange(new NativeRange(group, group, time, time, keys, Span.ALL));
            if (group > 0) {
                batch.deleteRange(new NativeRange(0, group - 1, time, time, Span.ALL, Span.ALL));
            }
        }
        scan = null;
        streakNeeded = Math.min(2 * streakNeeded, STREAK_MAX);
    }

    private boolean isDraining(EntryKey<?> key) {
        return scan != null && key.time() == time;
    }

    private void extendStreak(EntryKey<?> key) {
        streak = key.time() == streakTime && key.group() >= streakGroup ? streak + 1 : 1;
        streakTime = key.time();
        streakGroup = key.group();
        if (streak == STREAK_MIN) {
            streakNeeded = Math.max(streakNeeded - streakNeeded / 8, STREAK_MIN);
        }
        if (streak >= streakNeeded) {
            end();
            streak = 0;
            time = streakTime;
            passed = 0;
            scan = new Scan(NativeRange.ALL.atTime(time));
            readPage(PAGE_ROWS_MIN);
        }
    }

    private void passEntry() {
        passed++;
        row = endOfEntry();
        while (scan != null && row == rows.count()) {
            readPage(Math.min(Math.max(2 * rows.count(), PAGE_ROWS_MIN), PAGE_ROWS_MAX));
            row = startOfEntry(0);
        }
    }

    private void readPage(int rowsMax) {
        batch.scan(scan, rowsMax, rows);
        row = 0;
        if (rows.count() == 0) {
            batch.deleteRange(NativeRange.ALL.atTime(time));
            scan = null;
            streakNeeded = STREAK_MIN;
        }
    }

    private int endOfEntry() {
        return startOfEntry(row + 1);
    }

    private int startOfEntry(int from) {
        int start = from;
        while (start < rows.count() && !rows.startsEntry(start)) {
            start++;
        }
        return start;
    }
}
