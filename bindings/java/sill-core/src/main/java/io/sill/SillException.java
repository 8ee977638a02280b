package io.sill;

import java.nio.charset.StandardCharsets;

/** A failure that Sill reports. The message says what went wrong, and where. */
public final class SillException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The failures of {@code sill_status}, in the order of their numbers from -1 down. */
    public enum Kind {
        INVALID,
        LIMIT,
        NO_MEMORY,
        IO,
        FULL,
        CORRUPT,
        FOREIGN,
        LOCKED,
        READ_ONLY,
        GONE,
        MISSING
    }

    private final Kind kind;

    /** Called from C. */
    SillException(int status, byte[] message) {
        this(Kind.values()[-1 - status], new String(message, StandardCharsets.UTF_8));
    }

    SillException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
