package io.sill.flink;

import io.sill.internal.NativeStore;

import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A backend's gauges. Flink may read them from any thread, also after the store has closed. */
final class SillMetrics {
    private SillMetrics() {}

    static void register(
            MetricGroup operator, NativeStore store, SlotMemory memory, AtomicLong expiredEntries) {
        MetricGroup group = operator.addGroup("sill");
        gauge(group, "memoryBytes", () -> store.stats().memoryBytes());
        gauge(group, "diskBytes", () -> store.stats().diskBytes());
        gauge(group, "files", () -> store.stats().files());
        gauge(group, "spills", () -> store.stats().spills());
        gauge(group, "spilledBytes", () -> store.stats().spilledBytes());
        gauge(group, "merges", () -> store.stats().merges());
        gauge(group, "mergedBytes", () -> store.stats().mergedBytes());
        gauge(group, "expiredEntries", expiredEntries::get);
        gauge(group, "poolBudgetBytes", memory::budgetBytes);
        gauge(group, "poolMemoryBytes", () -> memory.pool().stats().memoryBytes());
        gauge(group, "poolStalls", () -> memory.pool().stats().stalls());
    }

    private static void gauge(MetricGroup group, String name, LongSupplier source) {
        group.gauge(name, new LastingGauge(source));
    }

    private static final class LastingGauge implements Gauge<Long> {
        private final LongSupplier source;
        private volatile long last;

        LastingGauge(LongSupplier source) {
            this.source = source;
        }

        @Override
        public Long getValue() {
            try {
                last = source.getAsLong();
                return last;
            } catch (IllegalStateException closed) {
                return last;
            }
        }
    }
}
