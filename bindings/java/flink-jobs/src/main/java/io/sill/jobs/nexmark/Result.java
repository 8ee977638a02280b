package io.sill.jobs.nexmark;

/** What a window gave for one key: a score to rank it by, and a hash of all that went into it. */
public final class Result {
    public long windowEndMs;
    public long key;
    public long score;
    public long hash;

    static Result of(long windowEndMs, long key, long score, long hash) {
        Result result = new Result();
        result.windowEndMs = windowEndMs;
        result.key = key;
        result.score = score;
        result.hash = Hashes.of(Hashes.of(windowEndMs, key), hash);
        return result;
    }
}
