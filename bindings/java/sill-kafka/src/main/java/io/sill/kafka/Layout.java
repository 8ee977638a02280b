package io.sill.kafka;

import org.apache.kafka.streams.DslStoreFormat;

import java.time.Duration;
import java.util.Objects;

/**
 * What a store is, and the arithmetic of its times.
 *
 * @param emitsOnClose whether the DSL reads it by time to emit final results, so it has an index
 */
record Layout(
        String name,
        Kind kind,
        DslStoreFormat format,
        long retentionMs,
        long windowMs,
        boolean emitsOnClose) {
    enum Kind {
        KEY_VALUES("sill", 0),
        WINDOWS("sill-window", Long.BYTES + Integer.BYTES),
        DUPLICATES("sill-window", Long.BYTES + Integer.BYTES),
        SESSIONS("sill-session", 2 * Long.BYTES);

        final String metricsScope;

        /** What follows the key in Kafka's changelogs and caches, starting with the time. */
        final int suffixBytes;

        Kind(String metricsScope, int suffixBytes) {
            this.metricsScope = metricsScope;
            this.suffixBytes = suffixBytes;
        }
    }

    private static final long SEGMENT_MS_MIN = 60_000;
    private static final long BUCKET_MS_MIN = 1_000;
    private static final int BUCKETS_IN_RETENTION = 16;

    /** Sessions have no size, but their buckets need one. */
    private static final long SESSION_MS = 600_000;

    Layout {
        Objects.requireNonNull(name, "name cannot be null");
    }

    static Layout keyValue(String name, DslStoreFormat format) {
        return new Layout(name, Kind.KEY_VALUES, format, Long.MAX_VALUE, 0, false);
    }

    static Layout window(
            String name,
            DslStoreFormat format,
            Duration retention,
            Duration size,
            boolean duplicates,
            boolean emitsOnClose) {
        long retentionMs = millis(retention, "retention", name);
        long windowMs = millis(size, "window size", name);
        if (windowMs > retentionMs) {
            throw new IllegalArgumentException(
                    "the retention of store %s, %d ms, is shorter than its windows of %d ms"
                            .formatted(name, retentionMs, windowMs));
        }
        Kind kind = duplicates ? Kind.DUPLICATES : Kind.WINDOWS;
        return new Layout(name, kind, format, retentionMs, windowMs, emitsOnClose);
    }

    static Layout session(
            String name, DslStoreFormat format, Duration retention, boolean emitsOnClose) {
        long retentionMs = millis(retention, "retention", name);
        return new Layout(
                name,
                Kind.SESSIONS,
                format,
                retentionMs,
                Math.min(retentionMs, SESSION_MS),
                emitsOnClose);
    }

    private static long millis(Duration duration, String what, String name) {
        if (duration == null
                || duration.isNegative()
                || duration.compareTo(Duration.ofMillis(Long.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException(
                    "the %s of store %s must be from 0 to 2^63 - 1 ms, not %s"
                            .formatted(what, name, duration));
        }
        return duration.toMillis();
    }

    boolean isTimed() {
        return kind != Kind.KEY_VALUES;
    }

    /** Whether its rows have a {@link Row#tag}. */
    boolean isTagged() {
        return kind == Kind.DUPLICATES || kind == Kind.SESSIONS;
    }

    boolean hasHeaders() {
        return format == DslStoreFormat.HEADERS;
    }

    /** Stores can read each other's files if they agree in this. Their times may differ. */
    String encoding() {
        return kind + " " + format + (emitsOnClose ? " INDEXED" : "");
    }

    /** As in Kafka's own stores. Its cache orders rows by segment first, so scans must too. */
    long segmentMs() {
        return Math.max(retentionMs / 2, SEGMENT_MS_MIN);
    }

    /** Short buckets leave little that is dead, but a fetch over one window should meet few. */
    long bucketMs() {
        long spanMs = Math.max(windowMs, retentionMs / BUCKETS_IN_RETENTION);
        return isTimed() ? Math.max(Math.min(spanMs, retentionMs / 2), BUCKET_MS_MIN) : 0;
    }

    /** Whether buckets that an earlier retention chose are near enough to this one's. */
    boolean suits(long storedBucketMs) {
        return storedBucketMs / 4 <= bucketMs() && bucketMs() / 4 <= storedBucketMs;
    }

    /** The first time that reads show. Kafka gives a window that is to be emitted 1 ms more. */
    long firstVisible(long streamTime) {
        long expired = streamTime - retentionMs;
        boolean lingers = emitsOnClose && kind != Kind.SESSIONS;
        return lingers || expired == Long.MAX_VALUE ? expired : expired + 1;
    }

    /** Where the segments start that Kafka calls live. A write before it counts as dropped. */
    long firstLive(long streamTime) {
        long expired = streamTime - retentionMs;
        return expired < 0 ? expired : expired - expired % segmentMs();
    }

    /** The first time that is stored. Sessions are emitted only after they have expired. */
    long firstKept(long streamTime) {
        return emitsOnClose && kind == Kind.SESSIONS
                ? firstLive(streamTime)
                : firstVisible(streamTime);
    }
}
