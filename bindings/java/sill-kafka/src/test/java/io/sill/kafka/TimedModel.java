package io.sill.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A window or session store as one sorted map of Kafka's own keys, with their segments in front.
 */
final class TimedModel {
    private final TreeMap<byte[], Row> rows = new TreeMap<>(Arrays::compareUnsigned);
    private final Layout layout;
    private long streamTime = -1;
    private int sequence;

    TimedModel(Layout layout) {
        this.layout = layout;
    }

    /** Returns the key of the write in a changelog. */
    byte[] write(Bytes key, long time, long start, byte[] value) {
        boolean duplicates = layout.kind() == Layout.Kind.DUPLICATES;
        ByteBuffer whole =
                ByteBuffer.allocate(Long.BYTES + key.get().length + layout.kind().suffixBytes);
        whole.putLong(time / Math.max(layout.retentionMs() / 2, 60_000))
                .put(key.get())
                .putLong(time);
        if (layout.kind() == Layout.Kind.SESSIONS) {
            whole.putLong(start);
        } else {
            whole.putInt(duplicates && value != null ? ++sequence : 0);
        }
        if (value != null) {
            rows.put(whole.array(), new Row(key.get(), time, start, value));
        } else {
            rows.remove(whole.array());
        }
        if (value != null || !duplicates) {
            streamTime = Math.max(streamTime, time);
        }

        return Arrays.copyOfRange(whole.array(), Long.BYTES, whole.capacity());
    }

    /** The rows that have not expired, between two keys of which a null is open. */
    List<Row> select(Bytes from, Bytes to, Predicate<Row> wanted, boolean backward) {
        rows.values().removeIf(row -> row.time() <= streamTime - layout.retentionMs());
        return (backward ? rows.descendingMap() : rows)
                .values().stream()
                        .filter(
                                row ->
                                        from == null
                                                || Arrays.compareUnsigned(row.key(), from.get())
                                                        >= 0)
                        .filter(
                                row ->
                                        to == null
                                                || Arrays.compareUnsigned(row.key(), to.get()) <= 0)
                        .filter(wanted)
                        .toList();
    }

    List<String> describe(List<Row> selected) {
        return selected.stream()
                .map(
                        row ->
                                Text.row(
                                        new Windowed<>(Bytes.wrap(row.key()), windowOf(row)),
                                        row.value()))
                .toList();
    }

    private Window windowOf(Row row) {
        return layout.kind() == Layout.Kind.SESSIONS
                ? new SessionWindow(row.tag(), row.time())
                : new TimeWindow(row.time(), row.time() + layout.windowMs());
    }
}
