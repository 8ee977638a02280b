package io.sill.jobs.nexmark;

/** Makes both the seeded events and the digests of results. */
final class Hashes {
    private Hashes() {}

    /** Mixes two numbers with the finalizer of SplitMix64. Their order matters. */
    static long of(long first, long second) {
        long bits = (first + 1) * 0x9e3779b97f4a7c15L + second;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }
}
