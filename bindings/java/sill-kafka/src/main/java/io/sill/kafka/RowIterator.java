package io.sill.kafka;

import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStoreIterator;

import java.util.NoSuchElementException;
import java.util.function.Function;

/** A cursor as the iterator that Kafka wants. */
class RowIterator<K> implements KeyValueIterator<K, byte[]> {
    static final class OfTimes extends RowIterator<Long> implements WindowStoreIterator<byte[]> {
        OfTimes(LocalState state, Cursor cursor) {
            super(state, cursor, Row::time);
        }
    }

    private final LocalState state;
    private final Function<Row, K> keyOf;
    private Cursor cursor;
    private Row next;

    RowIterator(LocalState state, Cursor cursor, Function<Row, K> keyOf) {
        this.state = state;
        this.cursor = cursor;
        this.keyOf = keyOf;
    }

    @Override
    public final boolean hasNext() {
        // As in Kafka's own stores, an iterator over windows just ends when its store closes.
        if (!state.isOpen() && state.layout().isTimed()) {
            return false;
        }
        state.checkOpen();
        if (next == null) {
            next = cursor.next();
        }
        return next != null;
    }

    @Override
    public final K peekNextKey() {
        if (!hasNext()) {
            state.checkOpen();
            throw new NoSuchElementException();
        }
        return keyOf.apply(next);
    }

    @Override
    public final KeyValue<K, byte[]> next() {
        KeyValue<K, byte[]> pair = new KeyValue<>(peekNextKey(), next.value());
        next = null;
        return pair;
    }

    @Override
    public final void close() {
        cursor.close();
        cursor = Cursor.EMPTY;
        next = null;
    }
}
