package io.sill.kafka;

import io.sill.internal.NativeRange;
import io.sill.internal.Span;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

import java.util.List;
import java.util.Objects;

/** Values by key. Its rows have no time, and so share one bucket. */
class SillKeyValueStore extends SillStore implements KeyValueStore<Bytes, byte[]> {
    private static final class Timestamped extends SillKeyValueStore
            implements TimestampedBytesStore {
        Timestamped(Layout layout) {
            super(layout);
        }
    }

    private static final class WithHeaders extends SillKeyValueStore implements HeadersBytesStore {
        WithHeaders(Layout layout) {
            super(layout);
        }
    }

    /** Sill treats all values alike, but Kafka learns their format from marker interfaces. */
    static SillKeyValueStore of(Layout layout) {
        return switch (layout.format()) {
            case PLAIN -> new SillKeyValueStore(layout);
            case TIMESTAMPED -> new Timestamped(layout);
            case HEADERS -> new WithHeaders(layout);
        };
    }

    private SillKeyValueStore(Layout layout) {
        super(layout);
    }

    private SillKeyValueStore(SillKeyValueStore live) {
        super(live);
    }

    @Override
    public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return state().isolates(level) ? new SillKeyValueStore(this) : this;
    }

    @Override
    public void put(Bytes key, byte[] value) {
        state().write(bytesOf(key), 0, 0, value);
    }

    @Override
    public byte[] putIfAbsent(Bytes key, byte[] value) {
        byte[] old = get(key);
        if (old == null && value != null) {
            put(key, value);
        }
        return old;
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        entries.forEach(entry -> bytesOf(entry.key));
        synchronized (state()) {
            entries.forEach(entry -> put(entry.key, entry.value));
        }
    }

    @Override
    public byte[] delete(Bytes key) {
        byte[] old = get(key);
        put(key, null);
        return old;
    }

    @Override
    public byte[] get(Bytes key) {
        byte[] bytes = bytesOf(key);
        return reader().read(entries -> entries.get(bytes, 0, 0));
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
        return scan(between(from, to), false);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseRange(Bytes from, Bytes to) {
        return scan(between(from, to), true);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return scan(Span.ALL, false);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseAll() {
        return scan(Span.ALL, true);
    }

    @Override
    public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
            P prefix, S serializer) {
        Objects.requireNonNull(prefix, "prefix cannot be null");
        Objects.requireNonNull(serializer, "the prefix's serializer cannot be null");
        return scan(Span.prefix(serializer.serialize(null, prefix)), false);
    }

    @Override
    public long approximateNumEntries() {
        return reader().read(Entries::approximateCount);
    }

    private KeyValueIterator<Bytes, byte[]> scan(Span keys, boolean backward) {
        return iterator(
                keys == null ? Cursor.EMPTY : open(keys, backward), row -> Bytes.wrap(row.key()));
    }

    private Cursor open(Span keys, boolean backward) {
        NativeRange range =
                new NativeRange(
                        0, Entries.LAST_GROUP, Long.MIN_VALUE, Long.MAX_VALUE, keys, Span.ALL);
        return state().scanSteadily(range, backward, readsCommitted);
    }
}
