package io.sill.kafka;

import io.sill.internal.Span;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;

import java.nio.ByteBuffer;

/** Values by key and session. A session's end is its row's time, and its start the tag. */
class SillSessionStore extends TimedStore implements SessionStore<Bytes, byte[]> {
    private static final byte[] EMPTY = {};

    private static final class WithHeaders extends SillSessionStore implements HeadersBytesStore {
        WithHeaders(Layout layout) {
            super(layout);
        }
    }

    /** Sill treats all values alike, but Kafka learns their format from marker interfaces. */
    static SillSessionStore of(Layout layout) {
        return layout.hasHeaders() ? new WithHeaders(layout) : new SillSessionStore(layout);
    }

    private SillSessionStore(Layout layout) {
        super(layout);
    }

    private SillSessionStore(SillSessionStore live) {
        super(live);
    }

    @Override
    public ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return state().isolates(level) ? new SillSessionStore(this) : this;
    }

    @Override
    public void put(Windowed<Bytes> session, byte[] value) {
        Window window = session.window();
        state().write(bytesOf(session.key()), window.end(), window.start(), value);
    }

    @Override
    public void remove(Windowed<Bytes> session) {
        put(session, null);
    }

    @Override
    public byte[] fetchSession(Bytes key, long start, long end) {
        byte[] bytes = bytesOf(key);
        return reader().read(entries -> entries.get(bytes, end, start));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
            Bytes key, long earliestEnd, long latestStart) {
        return sessions(
                scanKey(key, earliestEnd, Long.MAX_VALUE, startsThrough(latestStart), false));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            Bytes key, long earliestEnd, long latestStart) {
        return sessions(
                scanKey(key, earliestEnd, Long.MAX_VALUE, startsThrough(latestStart), true));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
            Bytes from, Bytes to, long earliestEnd, long latestStart) {
        return sessions(
                scanKeys(from, to, earliestEnd, Long.MAX_VALUE, startsThrough(latestStart), false));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            Bytes from, Bytes to, long earliestEnd, long latestStart) {
        return sessions(
                scanKeys(from, to, earliestEnd, Long.MAX_VALUE, startsThrough(latestStart), true));
    }

    /** As with RocksDB, only a store that emits on close has the index for this. */
    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
            long earliestEnd, long latestEnd) {
        return layout.emitsOnClose()
                ? sessions(scanByTime(earliestEnd, latestEnd, false))
                : SessionStore.super.findSessions(earliestEnd, latestEnd);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
        return findSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
        return backwardFindSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes from, Bytes to) {
        return findSessions(from, to, 0, Long.MAX_VALUE);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes from, Bytes to) {
        return backwardFindSessions(from, to, 0, Long.MAX_VALUE);
    }

    private static Span startsThrough(long latest) {
        return latest < 0
                ? Span.before(EMPTY, EMPTY)
                : Span.through(EMPTY, ByteBuffer.allocate(Long.BYTES).putLong(latest).array());
    }

    private KeyValueIterator<Windowed<Bytes>, byte[]> sessions(Cursor cursor) {
        return iterator(
                cursor,
                row ->
                        new Windowed<>(
                                Bytes.wrap(row.key()), new SessionWindow(row.tag(), row.time())));
    }
}
