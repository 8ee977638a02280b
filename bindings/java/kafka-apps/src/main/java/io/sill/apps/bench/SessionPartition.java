package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.SessionStore;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds the sessions near an event, removes them, and puts their union. */
final class SessionPartition implements Partition {
    private final SessionStore<Bytes, byte[]> store;
    private final Consumer<Result> output;

    SessionPartition(DslStoreSuppliers suppliers, String name, Consumer<Result> output) {
        this.output = output;
        DslSessionParams params =
                new DslSessionParams(
                        name,
                        Load.SHAPE.retention(),
                        EmitStrategy.onWindowUpdate(),
                        DslStoreFormat.PLAIN);
        store = suppliers.sessionStore(params).get();
    }

    @Override
    public List<StateStore> stores() {
        return List.of(store);
    }

    @Override
    public void process(Event event) {
        long start = event.timeMs();
        long end = start;
        List<KeyValue<Windowed<Bytes>, byte[]>> near = new ArrayList<>();
        try (KeyValueIterator<Windowed<Bytes>, byte[]> sessions =
                store.findSessions(event.key(), start - WINDOW_MS, end + WINDOW_MS)) {
            sessions.forEachRemaining(near::add);
        }
        byte[] sum = event.value();
        for (KeyValue<Windowed<Bytes>, byte[]> session : near) {
            start = Math.min(start, session.key.window().start());
            end = Math.max(end, session.key.window().end());
            sum = Values.add(sum, session.value);
            store.remove(session.key);
        }
        store.put(new Windowed<>(event.key(), new SessionWindow(start, end)), sum);
        output.accept(Result.ofWindow(Query.SESSION, event.key(), start, end, sum));
    }
}
