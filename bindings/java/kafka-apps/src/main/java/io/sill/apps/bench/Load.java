package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Shape;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;

import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * A query with its seeded input. More events mean more keys, over the same time.
 *
 * <p>Kafka opens a RocksDB for each minute of each store and partition. A run that passed minutes
 * in seconds would time little but that, so every window here starts within one such minute.
 */
record Load(Query query, int events, int keys) {
    static final Query[] QUERIES = {
        Query.TUMBLING, Query.HOPPING, Query.SLIDING, Query.SESSION, Query.JOIN
    };
    static final Shape SHAPE =
            new Shape(
                    Duration.ofSeconds(10),
                    Duration.ofSeconds(2),
                    Duration.ofSeconds(60),
                    false,
                    true);

    private static final int DISORDER_MS = 1_000;
    private static final long MINUTE_MS = 1_700_000_040_000L;
    private static final long FIRST_MS = MINUTE_MS + SHAPE.window().toMillis() + DISORDER_MS;
    private static final long SPAN_MS = 48_000;
    private static final int VALUE_BYTES = 400;

    /** A time at which every window has closed. */
    static final long AFTER_MS = FIRST_MS + 2 * SPAN_MS;

    /** At a scale of 1, each leaves a little over 30 MiB of state. */
    static Load of(Query query, double scale) {
        int unscaled =
                switch (query) {
                    case HOPPING -> 40_000;
                    case SLIDING -> 50_000;
                    case SESSION -> 135_000;
                    default -> 180_000;
                };
        int events = (int) Math.max(1_000, scale * unscaled);
        return new Load(query, events, events / (query == Query.SESSION ? 3 : 8));
    }

    /** The first fifth opens the stores and fills the caches. */
    int untimedEvents() {
        return events / 5;
    }

    Event event(int index) {
        long dice = Values.mix(~index) >>> 1;
        long key = dice % keys;
        long delayMs = dice / keys % 10 == 0 ? (dice >>> 48) % DISORDER_MS : 0;
        long timeMs = FIRST_MS + SPAN_MS * index / events - delayMs;
        byte[] name = ByteBuffer.allocate(12).putLong(Values.mix(key)).putInt((int) key).array();
        return new Event(Bytes.wrap(name), timeMs, Values.ofEvent(index, timeMs, VALUE_BYTES));
    }

    static int partition(Event event, int partitions) {
        return Math.floorMod(ByteBuffer.wrap(event.key().get()).getInt(), partitions);
    }
}
