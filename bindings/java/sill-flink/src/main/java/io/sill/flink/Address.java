package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.Rows;

import java.util.Arrays;

/** Where Sill keeps one key's state in one namespace. A map's entries are the fields there. */
record Address(int group, long time, byte[] key) {
    static Address of(Rows<InputView> rows, int row) {
        return new Address(rows.group(row), rows.time(row), rows.key(row).readRemaining());
    }

    void start(Batch<OutputView> batch) {
        batch.key(group, time).write(key);
    }

    NativeRange fields() {
        return NativeRange.fieldsOf(group, time, key);
    }

    boolean isSameAs(Address other) {
        return other != null
                && group == other.group
                && time == other.time
                && Arrays.equals(key, other.key);
    }
}
