package io.sill.kafka;

/** Rows in some order. */
interface Cursor {
    Cursor EMPTY = () -> null;

    /** Returns null after the last row. */
    Row next();

    /** Most hold nothing in the store. */
    default void close() {}
}
