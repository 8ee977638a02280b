package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.WindowStore;

import java.util.List;
import java.util.function.Consumer;

/** A fetch and a put for each window that an event is in. */
final class HoppingPartition implements Partition {
    private final Query query;
    private final long hopMs;
    private final WindowStore<Bytes, byte[]> store;
    private final Consumer<Result> output;

    HoppingPartition(
            Query query, DslStoreSuppliers suppliers, String name, Consumer<Result> output) {
        this.query = query;
        this.output = output;
        hopMs = query == Query.TUMBLING ? WINDOW_MS : Load.SHAPE.hop().toMillis();
        store = suppliers.windowStore(Partition.aggregates(name, false)).get();
    }

    @Override
    public List<StateStore> stores() {
        return List.of(store);
    }

    @Override
    public void process(Event event) {
        long first = (event.timeMs() - WINDOW_MS + hopMs) / hopMs * hopMs;
        for (long start = first; start <= event.timeMs(); start += hopMs) {
            byte[] sum = Values.add(store.fetch(event.key(), start), event.value());
            store.put(event.key(), sum, start);
            output.accept(Result.ofWindow(query, event.key(), start, start + WINDOW_MS, sum));
        }
    }
}
