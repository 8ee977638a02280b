package io.sill.apps;

import io.sill.apps.query.Event;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded input that is as awkward as Kafka allows. It spans four of RocksDB's segments. */
final class RandomEvents {
    private static final int COUNT = 5_000;
    private static final int STEP_MS = 45;
    private static final int VALUE_BYTES = 2_000;
    private static final byte[] LETTERS = {0, 1, 'a', -1};

    private final Random random;

    private RandomEvents(long seed) {
        random = new Random(seed);
    }

    static List<Event> of(long seed) {
        RandomEvents source = new RandomEvents(seed);
        List<Event> events = new ArrayList<>();
        for (int id = 0; id < COUNT; id++) {
            long timeMs = source.time((long) id * STEP_MS);
            byte[] value = source.oneIn(40) ? null : Values.ofEvent(id, timeMs, VALUE_BYTES);
            events.add(new Event(source.oneIn(100) ? null : source.key(timeMs), timeMs, value));
        }
        return events;
    }

    /** Some are out of order, some past the grace or the retention, and many on a window's edge. */
    private long time(long nowMs) {
        int delayMs = oneIn(20) ? random.nextInt(100_000) : oneIn(3) ? random.nextInt(8_000) : 0;
        long timeMs = nowMs - delayMs;
        if (oneIn(3)) {
            timeMs += random.nextInt(3) - 1 - timeMs % 2_500;
        }
        return Math.max(0, timeMs);
    }

    /** Most are a prefix of others, and some look like a shorter key with its window's time. */
    private Bytes key(long timeMs) {
        if (oneIn(10)) {
            ByteBuffer key = ByteBuffer.allocate(1 + Long.BYTES).put(letter());
            return Bytes.wrap(key.putLong(timeMs - timeMs % 10_000).array());
        }
        byte[] key = new byte[oneIn(25) ? random.nextInt(2) : 2 + random.nextInt(4)];
        for (int i = 0; i < key.length; i++) {
            key[i] = letter();
        }
        return Bytes.wrap(key);
    }

    private byte letter() {
        return LETTERS[random.nextInt(LETTERS.length)];
    }

    private boolean oneIn(int cases) {
        return random.nextInt(cases) == 0;
    }
}
