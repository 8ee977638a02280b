package io.sill;

/** An entry that was read, or one item of a list. It is a copy, and outlives its store. */
public final class Row {
    private final Address address;
    private final byte[] value;

    Row(Address address, byte[] value) {
        this.address = address;
        this.value = value;
    }

    public Address address() {
        return address;
    }

    /** The same array each time. */
    public byte[] value() {
        return value;
    }
}
