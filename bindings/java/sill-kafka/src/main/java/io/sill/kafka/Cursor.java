package io.sill.kafka;

/** Rows in some order. It holds nothing in the store, so it needs no closing. */
interface Cursor {
    Cursor EMPTY = () -> null;

    /** Returns null after the last row. */
    Row next();
}
