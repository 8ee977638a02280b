package io.sill.flink;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * What is known about some timers, by their serialized bytes. Flink sets a window's timer twice for
 * every element, and deletes it again after it has fired. This spares Sill those repeats.
 */
final class RecentTimers {
    private static final int SLOT_BITS = 10;
    private static final int SLOT_BYTES = 64;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Each slot is a size, negated if the timer is not set, and the bytes. Made on first use. */
    private byte[] slots;

    /** Notes that the timer is set, and returns false if that was known. */
    boolean add(byte[] timer, int size) {
        return note(timer, size, size);
    }

    /** Notes that the timer is not set, and returns false if that was known. */
    boolean remove(byte[] timer, int size) {
        return note(timer, size, -size);
    }

    private boolean note(byte[] timer, int size, int signedSize) {
        if (size < Long.BYTES || size >= SLOT_BYTES) {
            return true;
        }
        if (slots == null) {
            slots = new byte[SLOT_BYTES << SLOT_BITS];
        }
        int at = slotOf(timer, size);
        if (slots[at] == signedSize
                && Arrays.equals(slots, at + 1, at + 1 + size, timer, 0, size)) {
            return false;
        }
        slots[at] = (byte) signedSize;
        System.arraycopy(timer, 0, slots, at + 1, size);
        return true;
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
