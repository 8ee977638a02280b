package io.sill.apps.cluster;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Shape;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The final results of every query, worked out from the whole input, if none of it was late. */
final class Model {
    private final Map<String, Long> digests = new HashMap<>();
    private final long windowMs;

    private Model(Shape shape) {
        windowMs = shape.window().toMillis();
    }

    /** The digest of each result, by its name. */
    static Map<String, Long> of(List<Event> input, Shape shape) {
        Model model = new Model(shape);
        input.stream()
                .sorted(Comparator.comparingLong(Event::timeMs))
                .collect(Collectors.groupingBy(Event::key))
                .forEach(
                        (key, events) -> {
                            model.hopping(Query.TUMBLING, events, shape.window().toMillis());
                            model.hopping(Query.HOPPING, events, shape.hop().toMillis());
                            model.sliding(events);
                            model.sessions(events);
                            model.join(key, events);
                            model.window(Query.TOTAL, 0, 0, events);
                        });
        return model.digests;
    }

    private void hopping(Query query, List<Event> events, long hopMs) {
        for (Event event : events) {
            long time = event.timeMs();
            for (long start = time - time % hopMs; start + windowMs > time; start -= hopMs) {
                long end = start + windowMs;
                window(query, start, end, between(events, start, end - 1));
            }
        }
    }

    /** One window ends at each event, and one starts just after it. */
    private void sliding(List<Event> events) {
        for (Event event : events) {
            for (long start : new long[] {event.timeMs() - windowMs, event.timeMs() + 1}) {
                long end = start + windowMs;
                window(Query.SLIDING, start, end, between(events, start, end));
            }
        }
    }

    private void sessions(List<Event> events) {
        int first = 0;
        for (int next = 1; next <= events.size(); next++) {
            long end = events.get(next - 1).timeMs();
            if (next == events.size() || events.get(next).timeMs() > end + windowMs) {
                window(Query.SESSION, events.get(first).timeMs(), end, events.subList(first, next));
                first = next;
            }
        }
    }

    private void join(Bytes key, List<Event> events) {
        for (Event event : events) {
            byte[] value = event.value();
            boolean left = Values.isLeft(value);
            List<Event> partners =
                    between(events, event.timeMs() - windowMs, event.timeMs() + windowMs).stream()
                            .filter(other -> Values.isLeft(other.value()) != left)
                            .toList();
            if (partners.isEmpty()) {
                add(left ? Result.ofPair(key, value, null) : Result.ofPair(key, null, value));
            } else if (left) {
                partners.forEach(right -> add(Result.ofPair(key, value, right.value())));
            }
        }
    }

    private void window(Query query, long start, long end, List<Event> members) {
        members.stream()
                .map(Event::value)
                .reduce(Values::add)
                .ifPresent(
                        sum -> add(Result.ofWindow(query, members.get(0).key(), start, end, sum)));
    }

    private void add(Result result) {
        digests.put(result.name(), result.digest());
    }

    private static List<Event> between(List<Event> events, long first, long last) {
        return events.stream().filter(e -> first <= e.timeMs() && e.timeMs() <= last).toList();
    }
}
