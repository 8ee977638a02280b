package io.sill.jobs.nexmark;

import org.apache.flink.api.common.functions.MapFunction;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Makes event N from N alone. Events are a millisecond apart, and a tenth come out of order. As in
 * Nexmark, keys come into use and go out of it, and a few of them are hot at any moment.
 *
 * @param activeKeys how many keys an event that is not hot chooses from
 * @param eventsPerKey how many events pass before a new key replaces the oldest
 * @param randomBytes how much of the payload is noise; the rest is zeros
 */
record Generator(long activeKeys, double eventsPerKey, int payloadBytes, int randomBytes)
        implements MapFunction<Long, Event> {
    static final long DISORDER_MS = 1000;

    private static final long SEED = 20130101;
    private static final int HOT_KEYS = 100;
    private static final int HOT_PERCENT = 20;
    private static final int DISORDERED_PERCENT = 10;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    @Override
    public Event map(Long number) {
        long seed = Hashes.of(SEED, number);
        long newestKey = activeKeys + (long) (number / eventsPerKey);
        boolean hot = draw(seed, 1, 100) < HOT_PERCENT;
        boolean disordered = draw(seed, 2, 100) < DISORDERED_PERCENT;

        Event event = new Event();
        event.key = newestKey - draw(seed, 3, hot ? HOT_KEYS : activeKeys);
        event.timeMs = Math.max(0, number - (disordered ? draw(seed, 4, DISORDER_MS) : 0));
        event.price = draw(seed, 5, 1_000_000);
        event.payload = new byte[payloadBytes];
        for (int offset = 0; offset + Long.BYTES <= randomBytes; offset += Long.BYTES) {
            LONGS.set(event.payload, offset, Hashes.of(seed, -offset));
        }
        return event;
    }

    private static long draw(long seed, int purpose, long bound) {
        return (Hashes.of(seed, purpose) >>> 1) % bound;
    }
}
