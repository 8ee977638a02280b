package io.sill.apps.cluster;

import io.sill.apps.harness.SillMetrics;

import java.util.Map;

/**
 * What an instance says of itself, ten times a second.
 *
 * @param tasks how many it is running, or 0 while it rebalances or restores
 * @param events how many it has processed since it started
 * @param restores the latest restore of each changelog partition that was not empty
 */
record Status(int tasks, long events, SillMetrics sill, Map<String, Restore> restores) {
    /** As Kafka tells a restore listener: the offsets, and how many records lay between them. */
    record Restore(long from, long to, long records) {}

    long replayedRecords() {
        return restores.values().stream().mapToLong(Restore::records).sum();
    }

    long replayedOffsets() {
        return restores.values().stream().mapToLong(restore -> restore.to - restore.from).sum();
    }

    long changelogOffsets() {
        return restores.values().stream().mapToLong(Restore::to).sum();
    }

    long restoresFromZero() {
        return restores.values().stream().filter(restore -> restore.from == 0).count();
    }
}
