package io.sill.apps.query;

import org.apache.kafka.common.utils.Bytes;

/**
 * An output record. For an aggregation, {@code from} and {@code to} are the window, and a digest of
 * 0 withdraws it. For a join they name the left and the right event, or are 0 for a missing one.
 */
public record Result(Query query, Bytes key, long from, long to, long digest) {
    public static Result ofWindow(Query query, Bytes key, long start, long end, byte[] aggregate) {
        return new Result(query, key, start, end, Values.digest(aggregate));
    }

    public static Result ofPair(Bytes key, byte[] left, byte[] right) {
        return new Result(
                Query.JOIN,
                key,
                left == null ? 0 : Values.sum(left),
                right == null ? 0 : Values.sum(right),
                Values.mix(Values.digest(left)) + Values.digest(right));
    }

    /** What the result is about. A later result of the same name takes its place. */
    public String name() {
        return query + " " + key + " " + from + " " + to;
    }
}
