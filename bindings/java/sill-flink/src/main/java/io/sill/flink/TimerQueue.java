package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Groups;
import io.sill.internal.NativeRange;
import io.sill.internal.NativeStore;
import io.sill.internal.Scan;
import io.sill.internal.View;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FlinkRuntimeException;

import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A set of timers in Sill. Flink's own timers start with their time, which orders them across key
 * groups. Other elements promise only that their bytes are in order within a group, so each group
 * gets its own head and the heads are compared as objects.
 */
final class TimerQueue<T extends PriorityComparable<? super T> & Keyed<?>>
        implements KeyGroupedInternalPriorityQueue<T> {
    private final NativeStore store;
    private final StateTable table;
    private final Layout layout;
    private final int groupCount;
    private final TimerHead[] heads;
    private final RecentTimers recent = new RecentTimers();
    private final DataOutputSerializer out = new DataOutputSerializer(64);
    private final DataInputDeserializer in = new DataInputDeserializer();
    private TypeSerializer<T> serializer;
    private StoredTimer peeked;
    private T peekedElement;

    TimerQueue(NativeStore store, StateTable table, int groupCount) {
        this.store = store;
        this.table = table;
        this.layout = table.layout;
        this.groupCount = groupCount;
        Groups groups = store.groups();
        this.heads =
                layout == Layout.TIMER
                        ? new TimerHead[] {new TimerHead(table.batch, groups)}
                        : IntStream.range(groups.first(), groups.end())
                                .mapToObj(
                                        group ->
                                                new TimerHead(
                                                        table.batch, new Groups(group, group + 1)))
                                .toArray(TimerHead[]::new);
    }

    void setSerializer(TypeSerializer<T> serializer) {
        this.serializer = serializer;
        this.peeked = null;
    }

    @Override
    public T peek() {
        StoredTimer first = earliestHead().first();
        if (first != peeked && first != null) {
            peekedElement = elementOf(first);
            peeked = first;
        }
        return first == null ? null : peekedElement;
    }

    @Override
    public T poll() {
        T element = peek();
        if (element != null) {
            writeBytes(peeked);
            recent.remove(out.getSharedBuffer(), out.length());
            headOf(peeked).removeFirst();
        }
        return element;
    }

    @Override
    public boolean add(T element) {
        int group = groupOf(element);
        serialize(element);
        if (!recent.add(out.getSharedBuffer(), out.length())) {
            return false;
        }
        StoredTimer timer = serialized(group);
        return headOf(timer).add(timer) && (heads.length == 1 || headOf(timer) == earliestHead());
    }

    @Override
    public boolean remove(T element) {
        int group = groupOf(element);
        serialize(element);
        if (!recent.remove(out.getSharedBuffer(), out.length())) {
            return false;
        }
        StoredTimer timer = serialized(group);
        return headOf(timer).remove(timer);
    }

    @Override
    public void addAll(Collection<? extends T> elements) {
        if (elements != null) {
            elements.forEach(this::add);
        }
    }

    @Override
    public boolean isEmpty() {
        return earliestHead().first() == null;
    }

    /** Counts by scanning, since a running count would make every write read first. */
    @Override
    public int size() {
        return RowCursor.countEntries(table.batch);
    }

    @Override
    public Set<T> getSubsetForKeyGroup(int group) {
        Set<T> subset = new HashSet<>();
        iterate(table.batch, NativeRange.ALL.inGroup(group)).forEachRemaining(subset::add);
        return subset;
    }

    /** The timers as they are now, whatever the caller sets or deletes on the way. */
    @Override
    public CloseableIterator<T> iterator() {
        table.batch.flush();
        View view = store.view();
        return CloseableIterator.adapterForIterator(
                iterate(OutputView.newBatch(view.table(table.batch.table())), NativeRange.ALL),
                view);
    }

    private Iterator<T> iterate(Batch<OutputView> batch, NativeRange range) {
        RowCursor cursor = new RowCursor(batch, new Scan(range));
        return Stream.generate(
                        () ->
                                cursor.next()
                                        ? elementOf(StoredTimer.of(cursor.rows, cursor.row))
                                        : null)
                .takeWhile(Objects::nonNull)
                .iterator();
    }

    private TimerHead earliestHead() {
        TimerHead earliest = heads[0];
        for (int i = 1; i < heads.length; i++) {
            StoredTimer candidate = heads[i].first();
            if (candidate != null
                    && (earliest.first() == null
                            || elementOf(candidate).comparePriorityTo(elementOf(earliest.first()))
                                    < 0)) {
                earliest = heads[i];
            }
        }
        return earliest;
    }

    private TimerHead headOf(StoredTimer timer) {
        return heads.length == 1 ? heads[0] : heads[timer.group() - store.groups().first()];
    }

    private int groupOf(T element) {
        int group = KeyGroupRangeAssignment.assignToKeyGroup(element.getKey(), groupCount);
        if (!store.groups().contains(group)) {
            throw new IllegalArgumentException(
                    "The key of a timer is in group "
                            + group
                            + ", outside this subtask's "
                            + store.groups());
        }
        return group;
    }

    private void serialize(T element) {
        out.clear();
        try {
            serializer.serialize(element, out);
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot serialize a timer", e);
        }
    }

    /** The timer that was serialized last. It borrows {@link #out}. */
    private StoredTimer serialized(int group) {
        byte[] bytes = out.getSharedBuffer();
        return new StoredTimer(
                layout.timeOf(bytes, 0, out.length()),
                group,
                bytes,
                layout.timeBytes(),
                out.length());
    }

    private void writeBytes(StoredTimer timer) {
        out.clear();
        try {
            if (layout == Layout.TIMER) {
                out.writeLong(timer.time() ^ Long.MIN_VALUE);
            }
            out.write(timer.key(), timer.from(), timer.to() - timer.from());
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot copy a timer", e);
        }
    }

    private T elementOf(StoredTimer timer) {
        writeBytes(timer);
        in.setBuffer(out.getSharedBuffer(), 0, out.length());
        try {
            return serializer.deserialize(in);
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot deserialize a timer", e);
        }
    }
}
