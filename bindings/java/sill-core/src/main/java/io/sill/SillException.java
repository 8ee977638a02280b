package io.sill;

import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** A failure that Sill reports. The message says what went wrong, and where. */
public final class SillException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The failures of {@code sill_status}, in their order. Later releases may add to them. */
    public enum Status {
        /** A wrong argument, or a call that does not fit the table. */
        INVALID,
        /** A key, value, name or number of tables is past its limit. */
        LIMIT,
        /** The system refused memory. Reaching the budget is never an error. */
        NO_MEMORY,
        /** A file call failed. */
        IO,
        /** The disk is full. */
        FULL,
        /** A file is damaged or missing. */
        CORRUPT,
        /** A file has a format that this release cannot read. It is left alone. */
        FOREIGN,
        /** The directory is open already, in this process or another. */
        LOCKED,
        /** A write to what can only be read. */
        READ_ONLY,
        /** A restore has taken away the table, the begun checkpoint or the iterator. */
        GONE,
        /** There is no such checkpoint. */
        MISSING
    }

    private final Status status;

    public SillException(Status status, String message) {
        super(message);
        this.status = Objects.requireNonNull(status, "status");
    }

    /** Called from C, where failures count down from -1. */
    SillException(int status, byte[] message) {
        this(Status.values()[-1 - status], new String(message, StandardCharsets.UTF_8));
    }

    public Status status() {
        return status;
    }
}
