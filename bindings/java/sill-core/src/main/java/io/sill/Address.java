package io.sill;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;

/**
 * Where an entry is in its table. Keys and fields compare as unsigned bytes, a prefix first, and
 * may take 1 MiB each. Times are signed, and in a unit of your choice.
 *
 * <p>It holds the arrays that it is given, and hands out the same ones.
 */
public final class Address {
    private static final byte[] EMPTY = {};

    private final byte[] key;
    private final long time;
    private final byte[] field;

    private Address(byte[] key, long time, byte[] field) {
        this.key = Objects.requireNonNull(key, "key");
        this.time = time;
        this.field = Objects.requireNonNull(field, "field");
    }

    /** At time 0, with an empty field. */
    public static Address of(byte[] key) {
        return of(key, 0);
    }

    /** With an empty field. */
    public static Address of(byte[] key, long time) {
        return of(key, time, EMPTY);
    }

    /** The field is a second key, such as a map's key or a sequence number. */
    public static Address of(byte[] key, long time, byte[] field) {
        return new Address(key, time, field);
    }

    public byte[] key() {
        return key;
    }

    public long time() {
        return time;
    }

    public byte[] field() {
        return field;
    }

    /** Compares the arrays by their contents. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Address that
                && time == that.time
                && Arrays.equals(key, that.key)
                && Arrays.equals(field, that.field);
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(key), time, Arrays.hashCode(field));
    }

    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        return "(" + hex.formatHex(key) + ", " + time + ", " + hex.formatHex(field) + ")";
    }
}
