package io.sill.apps.query;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The values of events and of aggregates, which are alike: an event is an aggregate of one. A sum
 * does not depend on the order of its parts, and changes if one is lost or counted twice.
 *
 * <pre>
 *  0  the latest time
 *  8  the count of events
 * 16  the sum of their hashes
 * 24  padding that follows from the sum, and compresses to half
 * </pre>
 */
public final class Values {
    private static final int COUNT = 8;
    private static final int SUM = 16;
    private static final int PADDING = 24;

    private Values() {}

    public static byte[] ofEvent(long id, long timeMs, int size) {
        return encode(timeMs, 1, mix(id), size);
    }

    /** Either may be null, which is the aggregate of nothing. */
    public static byte[] add(byte[] a, byte[] b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        return encode(
                Math.max(timeMs(a), timeMs(b)), count(a) + count(b), sum(a) + sum(b), a.length);
    }

    public static long timeMs(byte[] value) {
        return ByteBuffer.wrap(value).getLong(0);
    }

    public static long sum(byte[] value) {
        return ByteBuffer.wrap(value).getLong(SUM);
    }

    /** Which side of a join an event is on. */
    public static boolean isLeft(byte[] event) {
        return event == null || sum(event) % 2 == 0;
    }

    /** The count in the upper half, a checksum of every byte in the lower, and 0 for null. */
    public static long digest(byte[] value) {
        if (value == null) {
            return 0;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(value);
        return count(value) << 32 | checksum.getValue();
    }

    /** The finalizer of SplitMix64. */
    public static long mix(long seed) {
        long bits = seed + 0x9e3779b97f4a7c15L;
        bits = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ bits >>> 27) * 0x94d049bb133111ebL;
        return bits ^ bits >>> 31;
    }

    private static long count(byte[] value) {
        return ByteBuffer.wrap(value).getLong(COUNT);
    }

    private static byte[] encode(long timeMs, long count, long sum, int size) {
        ByteBuffer value = ByteBuffer.allocate(size).putLong(timeMs).putLong(count).putLong(sum);
        for (int at = PADDING; at < (PADDING + size) / 2; at += Long.BYTES) {
            value.putLong(at, mix(sum + at));
        }
        return value.array();
    }
}
