package io.sill.jobs.nexmark;

import io.sill.jobs.source.CountedWatermarks;
import io.sill.jobs.source.Gate;
import io.sill.jobs.source.GatedSequence;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

import java.time.Duration;
import java.util.function.BiFunction;

/** A query, its events and its size. */
public final class Workload {
    private final BiFunction<DataStream<Event>, Duration, DataStream<Result>> query;
    private final long spanMs;
    private final long events;
    private final Generator generator;

    private Workload(
            BiFunction<DataStream<Event>, Duration, DataStream<Result>> query,
            long spanMs,
            double spans,
            Generator generator) {
        this.query = query;
        this.spanMs = spanMs;
        this.events = (long) (spanMs * spans);
        this.generator = generator;
    }

    /** The scale multiplies events, keys and state alike. */
    public static Workload named(String name, double scale) {
        long k = Math.max(1, Math.round(1000 * scale));
        return switch (name) {
            case "q5" -> new Workload(Queries::hotItems, 250 * k, 1.5, bids(400 * k, 4));
            case "q7" -> new Workload(Queries::highestBid, 680 * k, 2, bids(80 * k, 15));
            case "q8" -> new Workload(Queries::newSellers, 300 * k, 3, listings(80 * k, 8));
            case "q11" -> new Workload(Queries::sessions, 520 * k, 1.5, bids(1100 * k, 2));
            case "dedup" -> new Workload(Queries::deduplicate, 900 * k, 1.5, bids(1100 * k, 2));
            case "churn" -> new Workload(Queries::highestBid, 32 * k, 100, noise(8 * k, 4));
            default -> throw new IllegalArgumentException("no workload is called " + name);
        };
    }

    public long events() {
        return events;
    }

    /** Adds the job to the environment. Its output is the accumulators of {@link Digest}. */
    public void addTo(StreamExecutionEnvironment environment, Gate gate) {
        WatermarkStrategy<Event> watermarks =
                WatermarkStrategy.<Event>forGenerator(
                                context -> new CountedWatermarks<>(Generator.DISORDER_MS))
                        .withTimestampAssigner((event, none) -> event.timeMs);
        var numbers = new GatedSequence(events, gate);
        DataStream<Event> stream =
                environment
                        .fromSource(numbers, WatermarkStrategy.noWatermarks(), "events")
                        .map(generator)
                        .assignTimestampsAndWatermarks(watermarks);
        query.apply(stream, Duration.ofMillis(spanMs))
                .process(new Digest())
                .sinkTo(new DiscardingSink<>());
    }

    private static Generator bids(long activeKeys, double eventsPerKey) {
        return new Generator(activeKeys, eventsPerKey, 128, 64);
    }

    private static Generator listings(long activeKeys, double eventsPerKey) {
        return new Generator(activeKeys, eventsPerKey, 400, 200);
    }

    /** These do not compress, which would hide dead bytes on disk. */
    private static Generator noise(long activeKeys, double eventsPerKey) {
        return new Generator(activeKeys, eventsPerKey, 480, 480);
    }
}
