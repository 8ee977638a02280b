package io.sill.kafka;

import io.sill.SillException;
import io.sill.internal.NativeLibrary;
import io.sill.internal.NativeRange;
import io.sill.internal.NativeStore;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.internals.StoreQueryUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * One store from its opening to its close: its rows, and the offsets and position that go with
 * them. Its monitor is the store's lock, which the writer and the threads of queries take in turn.
 */
final class LocalState implements Reader {
    private static final Logger LOG = LoggerFactory.getLogger(LocalState.class);

    private final Layout layout;
    private final Settings settings;
    private final StateStoreContext context;
    private final boolean logged;
    private final SharedPool shared;
    private final NativeStore store;
    private final Entries entries;
    private final Checkpointer checkpointer;
    private final Position position;
    private final Map<TopicPartition, Long> offsets;
    private final Sensor droppedRecords;
    private final Set<SteadyCursor> exposedCursors = new HashSet<>();
    private long sequence;
    private long savedStreamTime;
    private Snapshot committed;
    private boolean wantsCommittedViews;

    private boolean isRestoring;
    private volatile boolean open = true;

    static LocalState open(Layout layout, StateStoreContext context) {
        Settings settings = Settings.of(context.appConfigs());
        Path task =
                Objects.requireNonNull(context.stateDir(), "the context has no state directory")
                        .toPath();
        String changelog =
                context instanceof InternalProcessorContext<?, ?> internal
                        ? internal.changelogFor(layout.name())
                        : null;
        StoreDirectory directory = new StoreDirectory(task, layout, changelog);
        NativeLibrary.load(task);
        SharedPool shared = SharedPool.join(settings);
        StoreDirectory.Opened opened = null;
        LocalState state = null;
        try {
            opened = directory.open(shared.pool);
            state = new LocalState(layout, settings, context, changelog != null, shared, opened);

            return state;
        } catch (IOException | SillException e) {
            throw new ProcessorStateException(
                    "Cannot open " + directory.path() + ": " + e.getMessage(), e);
        } finally {
            if (state == null) {
                if (opened != null) {
                    opened.store().close();
                }
                shared.leave();
            }
        }
    }

    private LocalState(
            Layout layout,
            Settings settings,
            StateStoreContext context,
            boolean logged,
            SharedPool shared,
            StoreDirectory.Opened opened) {
        Progress progress = opened.progress();
        this.layout = layout;
        this.settings = settings;
        this.context = context;
        this.logged = logged;
        this.shared = shared;
        store = opened.store();
        entries = new Entries(layout, store, progress.bucketMs(), progress.streamTime());
        position = progress.position();
        offsets = new HashMap<>(progress.offsets());
        sequence = progress.sequence();
        savedStreamTime = progress.streamTime();
        checkpointer =
                new Checkpointer(
                        this,
                        store,
                        this::seal,
                        shared.checkpointThread,
                        settings.checkpointIntervalMs(),
                        !logged && settings.exactlyOnce() && settings.transactional());
        wantsCommittedViews = settings.transactional() && settings.readsCommittedByDefault();
        droppedRecords = StoreMetrics.register(context, layout, store, shared, checkpointer);
    }

    Layout layout() {
        return layout;
    }

    NativeStore store() {
        return store;
    }

    Position position() {
        return position;
    }

    boolean isOpen() {
        return open;
    }

    void checkOpen() {
        if (!open) {
            throw new InvalidStateStoreException("Store " + layout.name() + " is closed");
        }
    }

    @Override
    public synchronized <T> T read(Function<Entries, T> reading) {
        checkOpen();
        try {
            return reading.apply(entries);
        } catch (SillException e) {
            throw failed("read", e);
        }
    }

    /** Kafka defines isolation levels only for transactional stores. */
    boolean isolates(IsolationLevel level) {
        return level == IsolationLevel.READ_COMMITTED && settings.transactional();
    }

    synchronized <T> T readCommitted(Function<Entries, T> reading) {
        return read(live -> reading.apply(isAhead() ? committedView().entries() : live));
    }

    synchronized Cursor scanSteadily(NativeRange range, boolean backward, boolean readsCommitted) {
        checkOpen();
        Snapshot seen = readsCommitted && isAhead() ? committedView().retain() : null;
        return new SteadyCursor(this, exposedCursors, seen, range, backward);
    }

    private Snapshot snapshot() {
        return new Snapshot(store, entries, position);
    }

    synchronized <R> QueryResult<R> query(
            Query<R> query, PositionBound bound, QueryConfig config, StateStore asked) {
        checkOpen();
        Position seen = position;
        if (isolates(config.getIsolationLevel()) && isAhead()) {
            if (committed == null) {
                return QueryResult.forFailure(FailureReason.NOT_UP_TO_BOUND, noViewYet());
            }
            seen = committed.position();
        }
        return StoreQueryUtils.handleBasicQueries(query, bound, config, asked, seen, context);
    }

    /** Whether it holds writes that are not committed. What is restored was committed before. */
    private boolean isAhead() {
        wantsCommittedViews = true;
        return !checkpointer.isAtCommit() && !isRestoring;
    }

    private Snapshot committedView() {
        if (committed == null) {
            throw new InvalidStateStoreException(noViewYet());
        }
        return committed;
    }

    private String noViewYet() {
        return "Store %s answers at READ_COMMITTED from its next commit on. Ask again, or make that the %s"
                .formatted(
                        layout.name(),
                        StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG);
    }

    /** Deletes the row if {@code value} is null. */
    synchronized void write(byte[] key, long time, long tag, byte[] value) {
        checkOpen();
        try {
            if (checkpointer.isAtCommit() || isRestoring) {
                leaveCommittedState();
            }
            if (apply(key, time, tag, value) || time >= layout.firstLive(entries.streamTime())) {
                StoreQueryUtils.updatePosition(position, context);
            } else {
                droppedRecords.record();
                LOG.warn(
                        "Dropping a write to store {} at {}, which has expired",
                        layout.name(),
                        time);
            }
            if (savedStreamTime >= 0 && savedStreamTime < entries.firstKept()) {
                dropExpiredCheckpoint();
            }
        } catch (SillException e) {
            throw failed("write", e);
        }
    }

    /** Where no commit comes to replace it, it would hold the disk until the task stops. */
    private void dropExpiredCheckpoint() {
        savedStreamTime = -1;
        if (logged && settings.exactlyOnce() && !settings.transactional()) {
            checkpointer.dropLast();
        }
    }

    private void leaveCommittedState() {
        if (isRestoring) {
            // The next commit may be far off, and a restore is too dear to do twice.
            checkpointer.saveNow();
            isRestoring = false;
        }
        if (wantsCommittedViews && committed == null) {
            committed = snapshot();
        }
        checkpointer.noteWrite();
    }

    /**
     * Duplicates get numbers of the store's own, in a restore too. Those of the changelog start
     * again with each process, and would overwrite older rows.
     */
    private boolean apply(byte[] key, long time, long tag, byte[] value) {
        if (!exposedCursors.isEmpty()) {
            exposedCursors.removeIf(cursor -> cursor.shieldFrom(key, this::snapshot));
        }
        if (layout.kind() != Layout.Kind.DUPLICATES) {
            return entries.write(new Row(key, time, tag, value));
        }
        return value == null || entries.write(new Row(key, time, ++sequence, value));
    }

    synchronized void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
        checkOpen();
        checkpointer.noteWrite();
        isRestoring = true;

        try {
            dropCommittedView();
            for (ConsumerRecord<byte[], byte[]> record : records) {
                Row row = Row.ofChangelog(layout, record);
                apply(row.key(), row.time(), row.tag(), row.value());
                ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(
                        record, settings.logsPositions(), position);
            }
        } catch (SillException e) {
            throw failed("restore", e);
        }
    }

    synchronized Long committedOffset(TopicPartition partition) {
        checkOpen();

        return offsets.get(partition);
    }

    /** No offsets at all take back those that it had, and a null takes back one. */
    synchronized void commit(Map<TopicPartition, Long> reached) {
        if (!open) {
            return;
        }
        boolean moved = reached.isEmpty() && !offsets.isEmpty();
        if (moved) {
            offsets.clear();
        }
        for (Map.Entry<TopicPartition, Long> entry : reached.entrySet()) {
            Long offset = entry.getValue();
            moved |=
                    !Objects.equals(
                            offset,
                            offset == null
                                    ? offsets.remove(entry.getKey())
                                    : offsets.put(entry.getKey(), offset));
        }
        try {
            dropCommittedView();
            checkpointer.commit(moved);
        } catch (SillException e) {
            throw failed("commit", e);
        }
    }

    private void dropCommittedView() {
        if (committed != null) {
            committed.release();
            committed = null;
        }
    }

    private byte[] seal() {
        entries.flush();
        savedStreamTime = entries.streamTime();
        return new Progress(
                        layout.encoding(),
                        logged,
                        entries.bucketMs(),
                        entries.streamTime(),
                        sequence,
                        offsets,
                        position)
                .toBytes();
    }

    synchronized void close() {
        if (!open) {
            return;
        }
        open = false;
        try {
            if (!logged && !settings.exactlyOnce()) {
                // Nothing else has these rows, and at-least-once may keep those past the commit.
                checkpointer.noteCommit(false);
            }
            checkpointer.close();
        } catch (SillException e) {
            throw failed("close", e);
        } finally {
            store.close();
            shared.leave();
        }
    }

    private ProcessorStateException failed(String action, SillException cause) {
        return new ProcessorStateException(
                "Cannot " + action + " store " + layout.name() + ": " + cause.getMessage(), cause);
    }
}
