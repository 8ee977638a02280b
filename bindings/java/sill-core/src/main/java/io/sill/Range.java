package io.sill;

import io.sill.internal.NativeRange;
import io.sill.internal.Span;

import java.util.Objects;

/**
 * The entries at some times and with some keys, whatever their fields. Start from {@link #ALL}:
 * each method gives a new range, in which it replaces the times or the keys. It copies the arrays
 * that it is given.
 */
public final class Range {
    public static final Range ALL = new Range(Long.MIN_VALUE, Long.MAX_VALUE, Span.ALL);

    private final long timeFirst;
    private final long timeLast;
    private final Span keys;

    private Range(long timeFirst, long timeLast, Span keys) {
        this.timeFirst = timeFirst;
        this.timeLast = timeLast;
        this.keys = keys;
    }

    /** Both ends are included. */
    public Range withTimes(long first, long last) {
        return new Range(first, last, keys);
    }

    public Range withKey(byte[] key) {
        return with(Span.exactly(copy(key, "key")));
    }

    public Range withKeyPrefix(byte[] prefix) {
        return with(Span.prefix(copy(prefix, "prefix")));
    }

    /** The keys from {@code first} up to, but not including, {@code end}. */
    public Range withKeys(byte[] first, byte[] end) {
        return with(Span.before(copy(first, "first"), copy(end, "end")));
    }

    private static byte[] copy(byte[] bytes, String name) {
        return Objects.requireNonNull(bytes, name).clone();
    }

    private Range with(Span span) {
        return new Range(timeFirst, timeLast, span);
    }

    NativeRange toNative() {
        return new NativeRange(0, 0, timeFirst, timeLast, keys, Span.ALL);
    }
}
