package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStore;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A backward scan of a key's windows that rewrites those that the event is in. Then it adds the
 * window that ends at the event, and those that start just after it and after the one before it.
 */
final class SlidingPartition implements Partition {
    private final WindowStore<Bytes, byte[]> store;
    private final Consumer<Result> output;

    SlidingPartition(DslStoreSuppliers suppliers, String name, Consumer<Result> output) {
        this.output = output;
        store = suppliers.windowStore(Partition.aggregates(name, true)).get();
    }

    @Override
    public List<StateStore> stores() {
        return List.of(store);
    }

    @Override
    public void process(Event event) {
        Bytes key = event.key();
        long time = event.timeMs();
        List<Long> starts = new ArrayList<>();
        byte[] after = null;
        byte[] before = null;
        try (KeyValueIterator<Windowed<Bytes>, byte[]> windows =
                store.backwardFetch(key, key, time - 2 * WINDOW_MS, time + 1)) {
            while (before == null && windows.hasNext()) {
                KeyValue<Windowed<Bytes>, byte[]> window = windows.next();
                long start = window.key.window().start();
                starts.add(start);
                if (start + WINDOW_MS < time) {
                    before = window.value;
                } else if (start <= time) {
                    after = after == null ? window.value : after;
                    put(key, start, Values.add(window.value, event.value()));
                }
            }
        }
        boolean near = before != null && Values.timeMs(before) + WINDOW_MS >= time;
        if (near && !starts.contains(Values.timeMs(before) + 1)) {
            put(key, Values.timeMs(before) + 1, event.value());
        }
        if (!starts.contains(time - WINDOW_MS)) {
            put(key, time - WINDOW_MS, Values.add(near ? before : null, event.value()));
        }
        if (after != null && Values.timeMs(after) > time && !starts.contains(time + 1)) {
            put(key, time + 1, after);
        }
    }

    private void put(Bytes key, long start, byte[] sum) {
        store.put(key, sum, start);
        output.accept(Result.ofWindow(Query.SLIDING, key, start, start + WINDOW_MS, sum));
    }
}
