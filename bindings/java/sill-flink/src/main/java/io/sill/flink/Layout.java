package io.sill.flink;

import io.sill.internal.Rows;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * How a state's entries get their time in Sill. It is fixed when the table is made, and stored with
 * it by name.
 *
 * <p>Each window should have a bucket to itself, so that it is spilled, read and deleted apart from
 * the others. But a backend is not told the size of the windows, and the ends of sessions are all
 * over the place. So the time is the window's end in units of about an eighth of its own length,
 * wrapped round a ring that bounds the number of buckets. It only groups entries: the key holds the
 * whole namespace, and nothing is ever purged by time.
 */
enum Layout {
    /** One bucket. */
    PLAIN,
    /** Keys end in a window's start and end. */
    WINDOW,
    /** Keys end in a long, as Flink SQL names a slice by its end. */
    SLICE,
    /** The time is a timer's own, and the key is the rest of it. */
    TIMER;

    private static final int RING_BUCKETS = 512;
    private static final int EIGHTH_BITS = 3;
    private static final int SLICE_UNIT_BITS = 9;
    private static final String SQL_WINDOW_SERIALIZER =
            "org.apache.flink.table.runtime.operators.window.TimeWindow$Serializer";
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static Layout ofNamespace(TypeSerializer<?> serializer) {
        if (serializer.getClass() == TimeWindow.Serializer.class
                || serializer.getClass().getName().equals(SQL_WINDOW_SERIALIZER)) {
            return WINDOW;
        }
        return serializer instanceof LongSerializer ? SLICE : PLAIN;
    }

    static Layout ofQueue(TypeSerializer<?> serializer) {
        return serializer.getClass() == TimerSerializer.class ? TIMER : PLAIN;
    }

    /** The time of an entry whose key, in Flink's canonical form, lies between two offsets. */
    long timeOf(byte[] key, int from, int to) {
        if (this == PLAIN) {
            return 0;
        }
        if (this == TIMER) {
            return longAt(key, from) ^ Long.MIN_VALUE;
        }
        long end = longAt(key, to - Long.BYTES);
        int unitBits = SLICE_UNIT_BITS;
        if (this == WINDOW) {
            long length = end - longAt(key, to - 2 * Long.BYTES);
            unitBits = Math.max(Long.SIZE - 1 - Long.numberOfLeadingZeros(length) - EIGHTH_BITS, 0);
        }
        return (end >> unitBits) & (RING_BUCKETS - 1);
    }

    /** How many bytes at the start of a canonical key the time stands in for. */
    int timeBytes() {
        return this == TIMER ? Long.BYTES : 0;
    }

    /** Writes the canonical key of a row, without its key group. */
    void writeKey(Rows<InputView> rows, int row, DataOutputSerializer out) throws IOException {
        if (this == TIMER) {
            out.writeLong(rows.time(row) ^ Long.MIN_VALUE);
        }
        out.write(rows.key(row).readRemaining());
        out.write(rows.field(row).readRemaining());
    }

    private static long longAt(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }
}
