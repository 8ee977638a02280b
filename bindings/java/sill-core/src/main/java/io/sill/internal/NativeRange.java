package io.sill.internal;

/** The entries that meet all four conditions. Group and time bounds are inclusive. */
public record NativeRange(
        int groupFirst, int groupLast, long timeFirst, long timeLast, Span keys, Span fields) {
    public static final NativeRange ALL =
            new NativeRange(
                    0, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, Span.ALL, Span.ALL);

    /** All the fields of one key at one time. */
    public static NativeRange fieldsOf(int group, long time, byte[] key) {
        return new NativeRange(group, group, time, time, Span.exactly(key), Span.ALL);
    }

    public NativeRange inGroup(int group) {
        return new NativeRange(group, group, timeFirst, timeLast, keys, fields);
    }

    public NativeRange atTime(long time) {
        return new NativeRange(groupFirst, groupLast, time, time, keys, fields);
    }

    void writeTo(Output request) {
        request.writeInt(groupFirst);
        request.writeInt(groupLast);
        request.writeLong(timeFirst);
        request.writeLong(timeLast);
        keys.writeTo(request);
        fields.writeTo(request);
    }
}
