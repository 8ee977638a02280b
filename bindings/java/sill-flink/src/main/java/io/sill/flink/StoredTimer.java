package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Rows;

import java.util.Arrays;

/** A timer as Sill orders it: by time, key group, and the bytes of {@code key} in [from, to). */
record StoredTimer(long time, int group, byte[] key, int from, int to)
        implements Comparable<StoredTimer> {
    static StoredTimer of(Rows<InputView> rows, int row) {
        byte[] key = rows.key(row).readRemaining();
        return new StoredTimer(rows.time(row), rows.group(row), key, 0, key.length);
    }

    StoredTimer copy() {
        return new StoredTimer(time, group, Arrays.copyOfRange(key, from, to), 0, to - from);
    }

    void start(Batch<OutputView> batch) {
        batch.key(group, time).write(key, from, to - from);
    }

    @Override
    public int compareTo(StoredTimer other) {
        if (time != other.time) {
            return Long.compare(time, other.time);
        }
        return group != other.group
                ? group - other.group
                : Arrays.compareUnsigned(key, from, to, other.key, other.from, other.to);
    }

    int compareTo(Rows<InputView> rows, int row) {
        if (time != rows.time(row)) {
            return Long.compare(time, rows.time(row));
        }
        return group != rows.group(row)
                ? group - rows.group(row)
                : -rows.compareKey(row, key, from, to);
    }
}
