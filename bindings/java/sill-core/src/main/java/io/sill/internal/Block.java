package io.sill.internal;

import io.sill.SillException;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;

/**
 * Memory that Java and C both reach. Outside {@link Buffers} it is freed only once its buffer is
 * unreachable, so nothing can use it afterwards. It comes from malloc, because hosts keep the JVM's
 * limit on direct memory far below the size of a large value.
 */
record Block(ByteBuffer bytes, long address, Cleaner.Cleanable memory) {
    private static final int CAPACITY_MIN = 256;
    private static final int CAPACITY_MAX = Integer.MAX_VALUE - 8;
    private static final int KEPT_CAPACITY_MAX = 4 << 20;
    private static final Cleaner CLEANER = Cleaner.create();

    static Block allocate() {
        return allocate(CAPACITY_MIN);
    }

    private static Block allocate(int capacity) {
        NativeLibrary.load();
        ByteBuffer bytes = Native.allocate(capacity);
        long address = Native.addressOf(bytes);
        return new Block(bytes, address, CLEANER.register(bytes, () -> Native.release(address)));
    }

    /** This block, or an empty one if some huge value has stretched it. */
    Block trimmed() {
        return capacity() > KEPT_CAPACITY_MAX ? allocate() : this;
    }

    int capacity() {
        return bytes.capacity();
    }

    /** A block of at least {@code needed} bytes that starts with the first {@code kept} of this. */
    Block grow(long needed, int kept) {
        if (needed > CAPACITY_MAX) {
            throw new SillException(
                    SillException.Status.LIMIT, needed + " bytes do not fit a buffer of 2 GiB");
        }
        Block grown = allocate((int) Math.min(Math.max(needed, 2L * capacity()), CAPACITY_MAX));
        grown.bytes.put(0, bytes, 0, kept);
        return grown;
    }
}
