package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The bytes of keys and values that a load leaves within its retention, whatever the store. */
final class StateSize {
    private static final long WINDOW_MS = Load.SHAPE.window().toMillis();
    private static final long HOP_MS = Load.SHAPE.hop().toMillis();

    private StateSize() {}

    static long of(Load load) {
        Event last = load.event(load.events() - 1);
        Collection<List<Long>> timesByKey =
                IntStream.range(0, load.events())
                        .mapToObj(load::event)
                        .collect(
                                Collectors.groupingBy(
                                        Event::key,
                                        Collectors.mapping(Event::timeMs, Collectors.toList())))
                        .values();
        long entries = 0;
        for (List<Long> unsorted : timesByKey) {
            long[] times = unsorted.stream().mapToLong(time -> time).sorted().toArray();
            entries += entries(load.query(), times, last.timeMs());
        }
        return entries * (last.key().get().length + Long.BYTES + last.value().length);
    }

    /** A join's unmatched events are held twice, and count once. */
    private static long entries(Query query, long[] times, long nowMs) {
        long joinRetentionMs = 2 * WINDOW_MS + Load.SHAPE.grace().toMillis();
        long closeToNext =
                IntStream.range(1, times.length)
                        .filter(i -> times[i] - times[i - 1] <= WINDOW_MS)
                        .count();
        return switch (query) {
            case TUMBLING -> windows(times, WINDOW_MS);
            case HOPPING -> windows(times, HOP_MS);
            case SLIDING -> times.length + closeToNext;
            case SESSION -> times.length - closeToNext;
            case JOIN -> LongStream.of(times).filter(t -> t > nowMs - joinRetentionMs).count();
            case TOTAL -> 1;
        };
    }

    private static long windows(long[] times, long hopMs) {
        return LongStream.of(times)
                .flatMap(t -> LongStream.rangeClosed((t - WINDOW_MS) / hopMs + 1, t / hopMs))
                .distinct()
                .count();
    }
}
