package io.sill.kafka;

import io.sill.internal.Span;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.apache.kafka.streams.state.internals.CachingWindowStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;

/** Values by key and window start, with or without duplicates. */
class SillWindowStore extends TimedStore implements WindowStore<Bytes, byte[]> {
    private volatile boolean fetchesAllByTime;

    private static final class Timestamped extends SillWindowStore
            implements TimestampedBytesStore {
        Timestamped(Layout layout) {
            super(layout);
        }
    }

    private static final class WithHeaders extends SillWindowStore
            implements TimestampedBytesStore, HeadersBytesStore {
        WithHeaders(Layout layout) {
            super(layout);
        }
    }

    /** Sill treats all values alike, but Kafka learns their format from marker interfaces. */
    static SillWindowStore of(Layout layout) {
        return switch (layout.format()) {
            case PLAIN -> new SillWindowStore(layout);
            case TIMESTAMPED -> new Timestamped(layout);
            case HEADERS -> new WithHeaders(layout);
        };
    }

    private SillWindowStore(Layout layout) {
        super(layout);
    }

    private SillWindowStore(SillWindowStore live) {
        super(live);
        fetchesAllByTime = live.fetchesAllByTime;
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        // Closed windows are best emitted by time, but a cache can merge only with its own order.
        boolean isCached =
                root instanceof WrappedStateStore<?, ?, ?> wrapper
                        && (root instanceof CachingWindowStore
                                || wrapper.findInner(CachingWindowStore.class) != null);
        fetchesAllByTime = layout.emitsOnClose() && !isCached;
        super.init(context, root);
    }

    @Override
    public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return state().isolates(level) ? new SillWindowStore(this) : this;
    }

    @Override
    public void put(Bytes key, byte[] value, long windowStart) {
        state().write(bytesOf(key), windowStart, 0, value);
    }

    /** Of duplicates, it gives the last that was put. */
    @Override
    public byte[] fetch(Bytes key, long windowStart) {
        if (layout.kind() == Layout.Kind.DUPLICATES) {
            Row last = scanKey(key, windowStart, windowStart, Span.ALL, true).next();
            return last == null ? null : last.value();
        }
        byte[] bytes = bytesOf(key);
        return reader().read(entries -> entries.get(bytes, windowStart, 0));
    }

    @Override
    public WindowStoreIterator<byte[]> fetch(Bytes key, long timeFrom, long timeTo) {
        return new RowIterator.OfTimes(state(), scanKey(key, timeFrom, timeTo, Span.ALL, false));
    }

    @Override
    public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long timeFrom, long timeTo) {
        return new RowIterator.OfTimes(state(), scanKey(key, timeFrom, timeTo, Span.ALL, true));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
            Bytes from, Bytes to, long timeFrom, long timeTo) {
        return windows(scanKeys(from, to, timeFrom, timeTo, Span.ALL, false));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
            Bytes from, Bytes to, long timeFrom, long timeTo) {
        return windows(scanKeys(from, to, timeFrom, timeTo, Span.ALL, true));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long timeFrom, long timeTo) {
        return windows(scanAll(timeFrom, timeTo, false));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long timeFrom, long timeTo) {
        return windows(scanAll(timeFrom, timeTo, true));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
        return fetchAll(0, Long.MAX_VALUE);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
        return backwardFetchAll(0, Long.MAX_VALUE);
    }

    private Cursor scanAll(long timeFrom, long timeTo, boolean backward) {
        return fetchesAllByTime
                ? scanByTime(timeFrom, timeTo, backward)
                : scanKeys(null, null, timeFrom, timeTo, Span.ALL, backward);
    }

    private KeyValueIterator<Windowed<Bytes>, byte[]> windows(Cursor cursor) {
        return iterator(cursor, this::windowOf);
    }

    private Windowed<Bytes> windowOf(Row row) {
        long end = row.time() + Math.min(layout.windowMs(), Long.MAX_VALUE - row.time());
        return new Windowed<>(Bytes.wrap(row.key()), new TimeWindow(row.time(), end));
    }
}
