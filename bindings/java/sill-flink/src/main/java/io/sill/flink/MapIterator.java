package io.sill.flink;

import io.sill.internal.Rows;
import io.sill.internal.Scan;

import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.Preconditions;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;

/**
 * Walks one map in the byte order of its keys. Flink never closes these, so it copies a page at a
 * time to the heap and holds nothing else. Pages start small, for those who want only the first
 * entry.
 */
final class MapIterator<UK, UV, T> implements Iterator<T> {
    private static final int FIRST_PAGE_ROWS = 32;
    private static final int PAGE_ROWS_MAX = 1024;

    private final SillMapState<?, ?, UK, UV> state;
    private final Address address;
    private final Function<Map.Entry<UK, UV>, T> part;
    private final Scan scan;
    private final ArrayDeque<Entry> page = new ArrayDeque<>();
    private final DataInputDeserializer in = new DataInputDeserializer();
    private int pageRows = FIRST_PAGE_ROWS;
    private Entry last;

    MapIterator(
            SillMapState<?, ?, UK, UV> state,
            Address address,
            Function<Map.Entry<UK, UV>, T> part) {
        this.state = state;
        this.address = address;
        this.part = part;
        this.scan = new Scan(address.fields());
    }

    @Override
    public boolean hasNext() {
        if (page.isEmpty() && !scan.isDone()) {
            Rows<InputView> rows = state.readPage(scan, pageRows);
            for (int row = 0; row < rows.count(); row++) {
                page.add(
                        new Entry(
                                rows.field(row).readRemaining(), rows.value(row).readRemaining()));
            }
            pageRows = Math.min(4 * pageRows, PAGE_ROWS_MAX);
        }
        return !page.isEmpty();
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        last = page.remove();
        return part.apply(last);
    }

    @Override
    public void remove() {
        Preconditions.checkState(last != null && !last.removed, "remove() must follow next()");
        last.removed = true;
        last.start();
        state.batch.delete();
        state.afterWrite();
    }

    /** It deserializes its key and value only when they are asked for. */
    private final class Entry implements Map.Entry<UK, UV> {
        private final byte[] field;
        private byte[] unreadValue;
        private UK key;
        private UV value;
        private boolean removed;

        Entry(byte[] field, byte[] value) {
            this.field = field;
            this.unreadValue = value;
        }

        void start() {
            address.start(state.batch);
            state.batch.field().write(field);
        }

        @Override
        public UK getKey() {
            try {
                if (key == null) {
                    in.setBuffer(field);
                    key = state.readKey(in);
                }
                return key;
            } catch (IOException e) {
                throw new FlinkRuntimeException("Cannot deserialize a key of a map", e);
            }
        }

        @Override
        public UV getValue() {
            try {
                if (unreadValue != null) {
                    in.setBuffer(unreadValue);
                    value = state.readValue(in);
                    unreadValue = null;
                }
                return value;
            } catch (IOException e) {
                throw new FlinkRuntimeException("Cannot deserialize a value of a map", e);
            }
        }

        @Override
        public UV setValue(UV newValue) {
            Preconditions.checkState(!removed, "The entry has been removed");
            UV old = getValue();
            try {
                start();
                state.putValue(newValue);
            } catch (IOException e) {
                throw new FlinkRuntimeException("Cannot serialize a value of a map", e);
            }
            value = newValue;
            return old;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Map.Entry<?, ?> entry
                    && Objects.equals(getKey(), entry.getKey())
                    && Objects.equals(getValue(), entry.getValue());
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(getKey()) ^ Objects.hashCode(getValue());
        }

        @Override
        public String toString() {
            return getKey() + "=" + getValue();
        }
    }
}
