package io.sill.jobs.nexmark;

import java.util.Arrays;

/** A bid, a person or an auction. The key is whatever the query groups by. */
public final class Event {
    public long key;
    public long timeMs;
    public long price;
    public byte[] payload;

    /** Covers every byte, so that state which comes back changed shows in the digest. */
    long hash() {
        return Hashes.of(Hashes.of(key, timeMs), Hashes.of(price, Arrays.hashCode(payload)));
    }
}
