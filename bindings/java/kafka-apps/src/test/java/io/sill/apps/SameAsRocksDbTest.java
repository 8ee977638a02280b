package io.sill.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Settings;
import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Shape;

import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;

/** Sill gives the records that RocksDB gives, with their times and in their order. */
class SameAsRocksDbTest {
    private static final long FIRST_SEED = Long.getLong("sill.seed", 1);
    private static final int ROUNDS = Integer.getInteger("sill.rounds", 1);
    private static final long LARGE_BYTES = 256 << 20;
    private static final long SMALL_BYTES = 1 << 20;

    @TempDir private Path folder;

    static List<Arguments> cases() {
        List<Arguments> cases = new ArrayList<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
            for (Query query : Query.values()) {
                for (boolean caching : new boolean[] {false, true}) {
                    cases.add(Arguments.of(query, false, caching, seed));
                    if (query != Query.JOIN && query != Query.TOTAL) {
                        cases.add(Arguments.of(query, true, caching, seed));
                    }
                }
            }
        }
        return cases;
    }

    @ParameterizedTest(name = "{0}, emit on close {1}, caching {2}, seed {3}")
    @MethodSource("cases")
    void outputIsTheSame(Query query, boolean emitOnClose, boolean caching, long seed) {
        Shape shape =
                new Shape(
                        Duration.ofSeconds(10),
                        Duration.ofSeconds(5),
                        Duration.ofSeconds(60),
                        emitOnClose,
                        caching);
        String name = query + " in " + shape + " with -Dsill.seed=" + seed;
        List<Event> events = RandomEvents.of(seed);

        Run stock = Run.of(query, shape, events, Backend.ROCKSDB.config("stock", folder));
        assertThat(stock.sill().stores()).isZero();
        assertThat(stock.outputs()).hasSizeGreaterThan(events.size() / 4);

        // Kafka has a cache for RocksDB alone, which orders the windows that close together by
        // time.
        boolean otherCache =
                emitOnClose && caching && (query == Query.TUMBLING || query == Query.HOPPING);
        Function<Run, List<Run.Output>> outputs = otherCache ? Run::outputsByWindow : Run::outputs;

        Run roomy = Run.of(query, shape, events, sill(LARGE_BYTES));
        Run tight = Run.of(query, shape, events, sill(SMALL_BYTES));
        for (Run run : List.of(roomy, tight)) {
            assertThat(run.sill().stores()).isPositive().isEqualTo(run.stores());
            assertIterableEquals(
                    outputs.apply(stock), outputs.apply(run), name + ", " + run.sill());
        }
        assertThat(roomy.sill().spilledBytes()).as(name).isZero();
        assertThat(tight.sill().spilledBytes()).as(name).isGreaterThan(SMALL_BYTES / 2);
    }

    private Properties sill(long memoryBytes) {
        Properties config = Backend.SILL.config("sill-" + memoryBytes, folder);
        config.put(Settings.MEMORY_BYTES, memoryBytes);
        // Checkpoints count as spills, and only the budget should cause any.
        config.put(Settings.CHECKPOINT_INTERVAL_MS, Duration.ofDays(1).toMillis());
        return config;
    }
}
