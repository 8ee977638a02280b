package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.Rows;
import io.sill.internal.Scan;

import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.ttl.TtlUtils;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.FlinkRuntimeException;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Removes the expired entries of one state that nobody reads again. It makes passes over the table
 * on the task's thread, a few rows for each record and each write, and reads only the timestamp
 * that starts each value. A pass begins once something can have expired, and at most twice per TTL.
 */
final class TtlSweeper {
    private static final int TICKS_PER_STEP = 64;
    private static final int DEFAULT_ROWS_PER_TICK = 5;

    private final StateTable table;
    private final TtlTimeProvider clock;
    private final long ttlMillis;
    private final int rowsPerStep;
    private final AtomicLong removed;
    private final Rows<InputView> rows = InputView.newRows();
    private final ListItems lists;
    private int ticks;
    private long nextPassAt = Long.MIN_VALUE;
    private Scan pass;
    private long passBeganAt;
    private long oldestKept;

    private TtlSweeper(
            StateTable table,
            TtlTimeProvider clock,
            long ttlMillis,
            int rowsPerTick,
            AtomicLong removed) {
        this.table = table;
        this.lists = new ListItems(table.batch);
        this.clock = clock;
        this.ttlMillis = ttlMillis;
        this.rowsPerStep = (int) Math.min((long) rowsPerTick * TICKS_PER_STEP, Integer.MAX_VALUE);
        this.removed = removed;
    }

    /** Null if the state has no TTL, or has asked for no cleanup in the background. */
    static TtlSweeper of(
            StateTable table, StateTtlConfig ttl, TtlTimeProvider clock, AtomicLong removed) {
        if (!ttl.isEnabled()
                || !TtlAwareSerializer.isSerializerTtlEnabled(
                        table.stateMeta().getStateSerializer())) {
            return null;
        }
        var incremental = ttl.getCleanupStrategies().getIncrementalCleanupStrategy();
        if (incremental == null && !ttl.getCleanupStrategies().inRocksdbCompactFilter()) {
            return null;
        }
        int rowsPerTick =
                incremental == null ? DEFAULT_ROWS_PER_TICK : incremental.getCleanupSize();
        return new TtlSweeper(table, clock, ttl.getTimeToLive().toMillis(), rowsPerTick, removed);
    }

    /** Call it between operations only. */
    void tick() {
        if (++ticks == TICKS_PER_STEP) {
            ticks = 0;
            try {
                step(clock.currentTimestamp());
            } catch (IOException e) {
                throw new FlinkRuntimeException(
                        "Cannot remove expired entries of \"" + table.meta.getName() + '"', e);
            }
        }
    }

    private void step(long now) throws IOException {
        if (pass == null) {
            if (now < nextPassAt) {
                return;
            }
            pass = new Scan(NativeRange.ALL);
            passBeganAt = now;
            oldestKept = now;
        }
        table.settled().scan(pass, rowsPerStep, rows);
        for (int row = 0; row < rows.count(); row++) {
            if (rows.startsEntry(row)) {
                judge(row, now);
            }
        }
        if (pass.isDone()) {
            pass = null;
            nextPassAt = Math.max(after(oldestKept, ttlMillis), after(passBeganAt, ttlMillis / 2));
        }
    }

    private void judge(int row, long now) throws IOException {
        InputView value = rows.value(row);
        if (table.isMap() && value.readBoolean()) {
            return;
        }
        if (keeps(value.readLong(), now)) {
            return;
        }
        Batch<OutputView> batch = table.batch;
        if (table.isList()) {
            filterList(Address.of(rows, row), now);
        } else {
            batch.key(rows.group(row), rows.time(row)).write(rows.key(row));
            batch.field().write(rows.field(row));
            batch.delete();
            removed.incrementAndGet();
        }
    }

    /** A list is judged by its first element, which is the oldest unless lists were merged. */
    private void filterList(Address address, long now) throws IOException {
        TypeSerializer<TtlValue<?>> serializer = table.elementSerializer();
        Runnable entry = () -> address.start(table.batch);
        List<TtlValue<?>> elements = lists.read(entry, serializer);
        int before = elements.size();
        elements.removeIf(element -> !keeps(element.getLastAccessTimestamp(), now));
        lists.replace(entry, elements, serializer);
        removed.addAndGet(before - elements.size());
    }

    private boolean keeps(long timestamp, long now) {
        if (TtlUtils.expired(timestamp, ttlMillis, now)) {
            return false;
        }
        oldestKept = Math.min(oldestKept, timestamp);
        return true;
    }

    private static long after(long time, long millis) {
        return time + millis < time ? Long.MAX_VALUE : time + millis;
    }
}
