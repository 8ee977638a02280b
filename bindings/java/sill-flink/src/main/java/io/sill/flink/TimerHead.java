package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Groups;
import io.sill.internal.Rows;

import java.util.BitSet;
import java.util.TreeSet;

/**
 * The timers of some key groups, with a cache of the earliest. Every change is written to Sill. The
 * cache holds exactly the timers through {@code limit}: a page that was read, less those removed
 * since, plus those added since. So a timer that is far off costs one comparison and a blind write.
 */
final class TimerHead {
    private static final int PAGE_ROWS_MIN = 64;
    private static final int PAGE_ROWS_MAX = 16384;
    private static final int PAGE_BYTES_MAX = 1 << 20;
    private static final int ADDED_MAX = 1024;

    private final Batch<OutputView> batch;
    private final Groups groups;
    private final Rows<InputView> page = InputView.newRows();
    private final BitSet removedRows = new BitSet();
    private final TreeSet<StoredTimer> added = new TreeSet<>();
    private int nextRow;
    private int endRow;
    private int pageRows = PAGE_ROWS_MIN;
    private long pageEnd = Long.MAX_VALUE;

    /** Null if the cache holds all the timers that there are. */
    private StoredTimer limit = edge(Long.MIN_VALUE, -1);

    /** Null if it has yet to be found. */
    private StoredTimer first;

    TimerHead(Batch<OutputView> batch, Groups groups) {
        this.batch = batch;
        this.groups = groups;
    }

    /** The earliest timer, or null. It is the same object for as long as it is the earliest. */
    StoredTimer first() {
        return first != null ? first : findFirst();
    }

    private StoredTimer findFirst() {
        nextRow = removedRows.nextClearBit(nextRow);
        if (nextRow >= endRow && added.isEmpty() && limit != null) {
            readPage();
        }
        first = added.isEmpty() ? null : added.first();
        if (nextRow < endRow && (first == null || first.compareTo(page, nextRow) > 0)) {
            first = StoredTimer.of(page, nextRow);
        }
        return first;
    }

    private void readPage() {
        batch.earliest(groups, pageEnd, pageRows, page);
        if (page.count() == 0 && pageEnd != Long.MAX_VALUE) {
            pageEnd = Long.MAX_VALUE;
            batch.earliest(groups, pageEnd, pageRows, page);
        }
        removedRows.clear();
        nextRow = 0;
        endRow = page.count();
        if (endRow == pageRows) {
            limit = StoredTimer.of(page, endRow - 1);
        } else {
            limit = pageEnd == Long.MAX_VALUE ? null : edge(pageEnd, Integer.MAX_VALUE);
        }
        planNextPage();
    }

    /**
     * Each read seeks in every key group, so pages grow for as long as they are used up. And a
     * guess at the time where the next one ends lets Sill stop early in each group.
     */
    private void planNextPage() {
        if (limit == null || endRow <= pageRows / 4) {
            pageEnd = Long.MAX_VALUE;
            return;
        }
        long rowsThatFit = (long) endRow * PAGE_BYTES_MAX / page.sizeBytes();
        pageRows = (int) Math.max(Math.min(Math.min(2L * pageRows, rowsThatFit), PAGE_ROWS_MAX), 1);
        double span = ((double) limit.time() - page.time(0)) / endRow * pageRows;
        pageEnd = (long) (limit.time() + span);
    }

    /** A place between timers. */
    private static StoredTimer edge(long time, int group) {
        return new StoredTimer(time, group, new byte[0], 0, 0);
    }

    /** Returns whether the timer is new and now the earliest. It may reuse the timer's bytes. */
    boolean add(StoredTimer timer) {
        StoredTimer before = first();
        boolean isCached = isCached(timer);
        if (isCached && (findRow(timer) >= 0 || !added.add(timer.copy()))) {
            return false;
        }
        timer.start(batch);
        batch.put();
        if (!isCached) {
            return false;
        }
        if (added.size() > ADDED_MAX) {
            lowerLimit();
        }
        if (before != null && before.compareTo(timer) < 0) {
            return false;
        }
        first = null;
        return true;
    }

    /** Returns whether the timer was the earliest. */
    boolean remove(StoredTimer timer) {
        StoredTimer before = first();
        if (isCached(timer)) {
            int row = findRow(timer);
            if (row >= 0) {
                removedRows.set(row);
            } else if (!added.remove(timer)) {
                return false;
            }
        }
        timer.start(batch);
        batch.delete();
        if (before.compareTo(timer) != 0) {
            return false;
        }
        first = null;
        return true;
    }

    /** Removes what {@link #first} has just returned. */
    void removeFirst() {
        first.start(batch);
        batch.delete();
        if (!added.isEmpty() && added.first() == first) {
            added.pollFirst();
        } else {
            nextRow++;
        }
        first = null;
    }

    private boolean isCached(StoredTimer timer) {
        return limit == null || timer.compareTo(limit) <= 0;
    }

    private void lowerLimit() {
        added.pollLast();
        limit = added.last();
        endRow = firstRowAfter(limit);
    }

    /** The row of the page that holds the timer, or -1. */
    private int findRow(StoredTimer timer) {
        int row = firstRowAfter(timer) - 1;
        return row >= nextRow && !removedRows.get(row) && timer.compareTo(page, row) == 0
                ? row
                : -1;
    }

    private int firstRowAfter(StoredTimer timer) {
        int low = nextRow;
        for (int high = endRow; low < high; ) {
            int middle = (low + high) >>> 1;
            if (timer.compareTo(page, middle) < 0) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
