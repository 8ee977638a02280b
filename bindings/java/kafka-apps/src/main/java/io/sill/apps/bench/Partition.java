package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Result;

import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;

import java.util.List;
import java.util.function.Consumer;

/** The stores of one partition, and the calls that Kafka's operator would make on them. */
interface Partition {
    long WINDOW_MS = Load.SHAPE.window().toMillis();

    List<StateStore> stores();

    void process(Event event);

    /** What the operator does once a second. */
    default void emitClosed(long streamTimeMs) {}

    static Partition of(
            Load load, DslStoreSuppliers suppliers, String name, Consumer<Result> output) {
        return switch (load.query()) {
            case TUMBLING, HOPPING -> new HoppingPartition(load.query(), suppliers, name, output);
            case SLIDING -> new SlidingPartition(suppliers, name, output);
            case SESSION -> new SessionPartition(suppliers, name, output);
            case JOIN -> new JoinPartition(suppliers, name, output);
            case TOTAL -> throw new IllegalArgumentException("totals are not timed");
        };
    }

    static DslWindowParams aggregates(String name, boolean sliding) {
        return new DslWindowParams(
                name,
                Load.SHAPE.retention(),
                Load.SHAPE.window(),
                false,
                EmitStrategy.onWindowUpdate(),
                sliding,
                DslStoreFormat.TIMESTAMPED);
    }
}
