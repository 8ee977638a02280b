package io.sill.kafka;

import io.sill.internal.Span;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** What the three kinds of store share. Kafka may close one and initialize it again. */
abstract class SillStore implements StateStore {
    private static final Logger LOG = LoggerFactory.getLogger(SillStore.class);

    final Layout layout;
    final boolean readsCommitted;
    private volatile LocalState state;

    SillStore(Layout layout) {
        this.layout = layout;
        this.readsCommitted = false;
    }

    /** The twin of an open store whose reads see only what is committed. */
    SillStore(SillStore live) {
        this.layout = live.layout;
        this.readsCommitted = true;
        this.state = live.state();
    }

    final LocalState state() {
        LocalState current = state;
        if (current == null) {
            throw new InvalidStateStoreException("Store " + name() + " has not been initialized");
        }
        return current;
    }

    final Reader reader() {
        return readsCommitted ? state()::readCommitted : state();
    }

    final <K> KeyValueIterator<K, byte[]> iterator(Cursor cursor, Function<Row, K> keyOf) {
        return new RowIterator<>(state(), cursor, keyOf);
    }

    static byte[] bytesOf(Bytes key) {
        return Objects.requireNonNull(key, "key cannot be null").get();
    }

    /**
     * The keys between two bounds, of which a null is open. Null if they are the wrong way round.
     */
    static Span between(Bytes from, Bytes to) {
        if (from != null && to != null && from.compareTo(to) > 0) {
            // Kafka's tests of stores ask for these very words.
            LOG.warn(
                    "Returning empty iterator for fetch with invalid key range: from > to. This may be due to range arguments set in the wrong order, or serdes that don't preserve ordering when lexicographically comparing the serialized bytes. Note that the built-in numerical serdes do not follow this for negative numbers");
            return null;
        }
        byte[] first = from == null ? new byte[0] : from.get();
        return to == null ? Span.from(first) : Span.through(first, to.get());
    }

    @Override
    public final String name() {
        return layout.name();
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        if (isOpen()) {
            throw new IllegalStateException("Store " + name() + " is already open");
        }
        LocalState opened = LocalState.open(layout, context);
        state = opened;
        try {
            context.register(root, (RecordBatchingStateRestoreCallback) opened::restore);
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    @Override
    public final void commit(Map<TopicPartition, Long> changelogOffsets) {
        if (isOpen()) {
            state().commit(changelogOffsets);
        }
    }

    @Override
    public final Long committedOffset(TopicPartition partition) {
        return state().committedOffset(partition);
    }

    @Override
    @SuppressWarnings("deprecation") // Kafka still asks, and its default is no.
    public final boolean managesOffsets() {
        return true;
    }

    @Override
    public final void close() {
        if (isOpen()) {
            state().close();
        }
    }

    @Override
    public final boolean persistent() {
        return true;
    }

    @Override
    public final boolean isOpen() {
        LocalState current = state;
        return current != null && current.isOpen();
    }

    @Override
    public final <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
        return state().query(query, bound, config, this);
    }

    @Override
    public final Position getPosition() {
        LocalState current = state;
        return current == null ? Position.emptyPosition() : current.position();
    }
}
