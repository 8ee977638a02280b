package io.sill.apps.bench;

import io.sill.apps.query.Event;
import io.sill.apps.query.Result;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Puts an event in its side's window store, and scans the other's. An event without a match waits
 * in a key-value store, in order of time, until it gets one or its window closes.
 */
final class JoinPartition implements Partition {
    private static final int KEY_OFFSET = Long.BYTES + 1;

    private final WindowStore<Bytes, byte[]> lefts;
    private final WindowStore<Bytes, byte[]> rights;
    private final KeyValueStore<Bytes, byte[]> unmatched;
    private final Consumer<Result> output;

    JoinPartition(DslStoreSuppliers suppliers, String name, Consumer<Result> output) {
        this.output = output;
        lefts = suppliers.windowStore(side(name + "-left")).get();
        rights = suppliers.windowStore(side(name + "-right")).get();
        unmatched =
                suppliers.keyValueStore(new DslKeyValueParams(name, DslStoreFormat.PLAIN)).get();
    }

    @Override
    public List<StateStore> stores() {
        return List.of(lefts, rights, unmatched);
    }

    @Override
    public void process(Event event) {
        Bytes key = event.key();
        long time = event.timeMs();
        boolean left = Values.isLeft(event.value());
        (left ? lefts : rights).put(key, event.value(), time);
        try (WindowStoreIterator<byte[]> others =
                (left ? rights : lefts).fetch(key, time - WINDOW_MS, time + WINDOW_MS)) {
            if (!others.hasNext()) {
                Bytes waiting = waitingKey(time, left, key);
                unmatched.put(waiting, Values.add(unmatched.get(waiting), event.value()));
            }
            while (others.hasNext()) {
                KeyValue<Long, byte[]> other = others.next();
                Bytes waiting = waitingKey(other.key, !left, key);
                if (unmatched.get(waiting) != null) {
                    unmatched.put(waiting, null);
                }
                output.accept(Result.ofPair(key, event.value(), other.value));
            }
        }
    }

    @Override
    public void emitClosed(long streamTimeMs) {
        long closedBeforeMs = streamTimeMs - WINDOW_MS - Load.SHAPE.grace().toMillis();
        try (KeyValueIterator<Bytes, byte[]> waiting = unmatched.all()) {
            while (waiting.hasNext()) {
                KeyValue<Bytes, byte[]> event = waiting.next();
                if (Values.timeMs(event.value) >= closedBeforeMs) {
                    break;
                }
                byte[] stored = event.key.get();
                Bytes key = Bytes.wrap(Arrays.copyOfRange(stored, KEY_OFFSET, stored.length));
                output.accept(Result.ofPair(key, event.value, null));
                unmatched.put(event.key, null);
            }
        }
    }

    private static Bytes waitingKey(long timeMs, boolean left, Bytes key) {
        ByteBuffer bytes = ByteBuffer.allocate(KEY_OFFSET + key.get().length);
        return Bytes.wrap(bytes.putLong(timeMs).put((byte) (left ? 1 : 0)).put(key.get()).array());
    }

    private static DslWindowParams side(String name) {
        Duration size = Load.SHAPE.window().multipliedBy(2);
        return new DslWindowParams(
                name,
                size.plus(Load.SHAPE.grace()),
                size,
                true,
                EmitStrategy.onWindowUpdate(),
                false,
                DslStoreFormat.PLAIN);
    }
}
