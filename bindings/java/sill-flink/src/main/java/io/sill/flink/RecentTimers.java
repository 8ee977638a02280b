package io.sill.flink;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Some timers that are known to be set, by their serialized bytes. Flink sets a window's timer
 * again, twice, for every element, and this spares Sill the repeats of busy keys.
 */
final class RecentTimers {
    private static final int SLOT_BITS = 10;
    private static final int SLOT_BYTES = 64;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Each slot is a size, 0 if it is free, and then the bytes. Made when first needed. */
    private byte[] slots;

    /** Remembers the timer, and returns false if it was known already. */
    boolean add(byte[] timer, int size) {
        if (!fits(size)) {
            return true;
        }
        if (slots == null) {
            slots = new byte[SLOT_BYTES << SLOT_BITS];
        }
        int at = slotOf(timer, size);
        if (slots[at] == size && Arrays.equals(slots, at + 1, at + 1 + size, timer, 0, size)) {
            return false;
        }
        slots[at] = (byte) size;
        System.arraycopy(timer, 0, slots, at + 1, size);
        return true;
    }

    void forget(byte[] timer, int size) {
        if (slots != null && fits(size)) {
            slots[slotOf(timer, size)] = 0;
        }
    }

    private static boolean fits(int size) {
        return size >= Long.BYTES && size < SLOT_BYTES;
    }

    private static int slotOf(byte[] timer, int size) {
        long hash = (long) LONGS.get(timer, size - Long.BYTES);
        for (int at = 0; at + Long.BYTES < size; at += Long.BYTES) {
            hash = Long.rotateLeft(hash * MULTIPLIER, 29) ^ (long) LONGS.get(timer, at);
        }
        hash = (hash ^ hash >>> Integer.SIZE) * MULTIPLIER;
        return (int) (hash >>> (Long.SIZE - SLOT_BITS)) * SLOT_BYTES;
    }
}
