package io.sill;

/** The entries that meet all four conditions. Group and time bounds are inclusive. */
public record Range(
        int groupFirst, int groupLast, long timeFirst, long timeLast, Span keys, Span fields) {
    public static final Range ALL =
            new Range(0, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, Span.ALL, Span.ALL);

    /** All the fields of one key at one time. */
    public static Range fieldsOf(int group, long time, byte[] key) {
        return new Range(group, group, time, time, Span.exactly(key), Span.ALL);
    }

    public Range inGroup(int group) {
        return new Range(group, group, timeFirst, timeLast, keys, fields);
    }

    public Range atTime(long time) {
        return new Range(groupFirst, groupLast, time, time, keys, fields);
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
