package io.sill.kafka;

import java.util.function.Function;

/** A way to the entries of a store, from any thread, at one isolation level. */
interface Reader {
    /** Runs {@code reading} under the store's lock. Throws if the store has closed. */
    <T> T read(Function<Entries, T> reading);
}
