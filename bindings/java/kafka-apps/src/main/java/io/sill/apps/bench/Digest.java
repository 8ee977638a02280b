package io.sill.apps.bench;

import io.sill.apps.harness.Failure;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Values;

import java.nio.ByteBuffer;

/**
 * Sums a hash of each pair of a join, and of the last result of each window. How many of a window's
 * earlier results get past Kafka's cache depends on when it commits, so they must not count.
 */
final class Digest {
    private static final int SLOTS_PER_EVENT = 4;

    /** A hash table of a window's name and its last digest, side by side. */
    private final long[] slots;

    private int windows;
    private long sum;

    Digest(Load load) {
        slots = new long[2 * SLOTS_PER_EVENT * load.events()];
    }

    void add(Result result) {
        long name = name(result);
        sum += name * result.digest();
        if (result.query() != Query.JOIN) {
            int slot = find(name);
            sum -= name * slots[slot + 1];
            slots[slot + 1] = result.digest();
        }
    }

    long value() {
        return sum;
    }

    /** An odd hash of what the result is about. */
    static long name(Result result) {
        long key = ByteBuffer.wrap(result.key().get()).getLong();
        return Values.mix(Values.mix(key + result.from()) + result.to()) | 1;
    }

    private int find(long name) {
        int slot = 2 * (int) ((name >>> 1) % (slots.length / 2));
        while (slots[slot] != name && slots[slot] != 0) {
            slot = (slot + 2) % slots.length;
        }
        if (slots[slot] == 0) {
            Failure.unless(++windows < slots.length / 2, "more windows than the input can make");
            slots[slot] = name;
        }
        return slot;
    }
}
