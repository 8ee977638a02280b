import io.sill.Address;
import io.sill.CheckpointInfo;
import io.sill.Pool;
import io.sill.Range;
import io.sill.Row;
import io.sill.Store;
import io.sill.Table;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Counts each user's clicks by the minute, in less memory than one minute takes. It stops before
 * the given event as a crash would, and the next run goes on from its last checkpoint.
 */
public class WindowedCount {
    private static final long MINUTE_MS = 60_000;
    private static final long CHECKPOINT_EVENTS = 50_000;
    private static final long USERS = 45_000;

    public static void main(String[] arguments) {
        if (arguments.length != 2 || !arguments[1].matches("\\d{1,18}")) {
            System.err.println("Usage: WindowedCount DIRECTORY EVENTS");
            System.exit(2);
        }
        try (Pool pool = Pool.open(1 << 20);
                Store store = pool.openStore(Path.of(arguments[0]))) {
            run(store, Long.parseLong(arguments[1]));
        }
    }

    /** The input has a click every millisecond, so an event's number is also its time. */
    private static void run(Store store, long end) {
        Table counts = store.openTable("counts", Table.Options.DEFAULT.withBucketSpan(MINUTE_MS));
        long first = store.currentCheckpoint().map(CheckpointInfo::id).orElse(0L);
        System.out.println("starting at event " + first);
        for (long event = first; event < end; event++) {
            long window = event - event % MINUTE_MS;
            count(counts, Address.of(encode(event * 7919 % USERS), window));
            long next = event + 1;
            if (next % MINUTE_MS == 0) {
                fire(counts, window);
            }
            if (next % CHECKPOINT_EVENTS == 0) {
                checkpoint(store, next);
            }
        }
    }

    private static void count(Table counts, Address userInWindow) {
        byte[] before = counts.get(userInWindow);
        counts.put(userInWindow, encode(before == null ? 1 : decode(before) + 1));
    }

    private static void fire(Table counts, long window) {
        long users = 0;
        long clicks = 0;
        for (Row row : counts.scan(Range.ALL.withTimes(window, window))) {
            users++;
            clicks += decode(row.value());
        }
        System.out.println(
                "minute " + window / MINUTE_MS + ": " + clicks + " clicks by " + users + " users");
        counts.purge(window + MINUTE_MS);
    }

    private static void checkpoint(Store store, long nextEvent) {
        // Checkpoints count as spills too, so only those before the first show a lack of memory.
        if (store.checkpoints().isEmpty() && store.stats().spills() > 0) {
            System.out.println("the state has spilled to disk");
        }
        store.checkpoint(nextEvent, new byte[0]);
        store.commit(nextEvent);
        System.out.println("checkpoint " + nextEvent);
    }

    private static byte[] encode(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    private static long decode(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getLong();
    }
}
