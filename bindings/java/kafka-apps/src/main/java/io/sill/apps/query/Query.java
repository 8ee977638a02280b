package io.sill.apps.query;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;

import java.util.Locale;

/** The topologies, in Kafka's DSL. They leave the choice of stores to the configuration. */
public enum Query {
    TUMBLING,
    HOPPING,
    SLIDING,
    SESSION,
    /** An outer join of the stream's two halves. */
    JOIN,
    /** An aggregate of each key that never expires. */
    TOTAL;

    public static final Serde<Bytes> KEYS = Serdes.Bytes();
    public static final Serde<byte[]> VALUES = Serdes.ByteArray();

    public KStream<?, Result> apply(KStream<Bytes, byte[]> events, Shape shape) {
        KGroupedStream<Bytes, byte[]> keyed = events.groupByKey(Grouped.with(KEYS, VALUES));
        TimeWindows tumbling = TimeWindows.ofSizeAndGrace(shape.window(), shape.grace());
        SlidingWindows sliding =
                SlidingWindows.ofTimeDifferenceAndGrace(shape.window(), shape.grace());
        return switch (this) {
            case TUMBLING -> windows(keyed.windowedBy(tumbling), shape);
            case HOPPING -> windows(keyed.windowedBy(tumbling.advanceBy(shape.hop())), shape);
            case SLIDING -> windows(keyed.windowedBy(sliding), shape);
            case SESSION -> sessions(keyed, shape);
            case JOIN -> join(events, shape);
            case TOTAL -> totals(keyed, shape);
        };
    }

    /** Also the name of the query's store, or the start of their names. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private KStream<?, Result> windows(TimeWindowedKStream<Bytes, byte[]> windows, Shape shape) {
        return results(
                windows.emitStrategy(emitStrategy(shape))
                        .aggregate(() -> null, Query::add, store(shape)));
    }

    private KStream<?, Result> sessions(KGroupedStream<Bytes, byte[]> keyed, Shape shape) {
        return results(
                keyed.windowedBy(
                                SessionWindows.ofInactivityGapAndGrace(
                                        shape.window(), shape.grace()))
                        .emitStrategy(emitStrategy(shape))
                        .aggregate(
                                () -> null,
                                Query::add,
                                (key, a, b) -> Values.add(a, b),
                                store(shape)));
    }

    private KStream<?, Result> join(KStream<Bytes, byte[]> events, Shape shape) {
        return events.filter((key, event) -> Values.isLeft(event))
                .outerJoin(
                        events.filterNot((key, event) -> Values.isLeft(event)),
                        Result::ofPair,
                        JoinWindows.ofTimeDifferenceAndGrace(shape.window(), shape.grace()),
                        StreamJoined.with(KEYS, VALUES, VALUES).withStoreName(toString()));
    }

    private KStream<?, Result> totals(KGroupedStream<Bytes, byte[]> keyed, Shape shape) {
        return keyed.aggregate(() -> null, Query::add, store(shape))
                .toStream()
                .mapValues((key, total) -> Result.ofWindow(this, key, 0, 0, total));
    }

    private KStream<?, Result> results(KTable<Windowed<Bytes>, byte[]> table) {
        return table.toStream()
                .mapValues(
                        (at, aggregate) ->
                                Result.ofWindow(
                                        this,
                                        at.key(),
                                        at.window().start(),
                                        at.window().end(),
                                        aggregate));
    }

    private <S extends StateStore> Materialized<Bytes, byte[], S> store(Shape shape) {
        Materialized<Bytes, byte[], S> store =
                Materialized.<Bytes, byte[], S>as(toString())
                        .withKeySerde(KEYS)
                        .withValueSerde(VALUES)
                        .withRetention(shape.retention());
        return shape.caching() ? store.withCachingEnabled() : store.withCachingDisabled();
    }

    private static EmitStrategy emitStrategy(Shape shape) {
        return shape.emitOnClose() ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
    }

    /** An event without a value deletes the aggregate. */
    private static byte[] add(Bytes key, byte[] event, byte[] aggregate) {
        return event == null ? null : Values.add(aggregate, event);
    }
}
