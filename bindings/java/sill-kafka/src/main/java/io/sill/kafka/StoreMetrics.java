package io.sill.kafka;

import io.sill.internal.NativePool;
import io.sill.internal.NativeStore;

import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;

import java.util.function.LongSupplier;

/** A store's gauges, beside Kafka's own for it. Kafka removes them when the store closes. */
final class StoreMetrics {
    private final StreamsMetricsImpl metrics;
    private final String task;
    private final Layout layout;

    private StoreMetrics(StateStoreContext context, Layout layout) {
        this.metrics = (StreamsMetricsImpl) context.metrics();
        this.task = context.taskId().toString();
        this.layout = layout;
    }

    /** Returns the task's sensor of dropped records. */
    static Sensor register(
            StateStoreContext context,
            Layout layout,
            NativeStore store,
            SharedPool shared,
            Checkpointer checkpointer) {
        StoreMetrics own = new StoreMetrics(context, layout);
        NativePool pool = shared.pool;
        own.add(
                "memory-bytes",
                "The store's part of the pool's memory",
                () -> store.stats().memoryBytes());
        own.add("disk-bytes", "The size of the store's files", () -> store.stats().diskBytes());
        own.add(
                "spilled-bytes-total",
                "Written from memory, for room or for checkpoints",
                () -> store.stats().spilledBytes());
        own.add(
                "merged-bytes-total",
                "Written again, by merges",
                () -> store.stats().mergedBytes());
        own.add("checkpoints-total", "Commits that were made durable", checkpointer::finishedCount);
        own.add(
                "pool-budget-bytes",
                "The budget that the process's stores share",
                shared.options::memoryBytes);
        own.add("pool-memory-bytes", "What they use of it", () -> pool.stats().memoryBytes());
        own.add(
                "pool-memory-bytes-peak",
                "The most that they have used",
                () -> pool.stats().memoryBytesPeak());
        own.add(
                "pool-stalls-total",
                "Calls that had to wait for a spill",
                () -> pool.stats().stalls());
        return TaskMetrics.droppedRecordsSensor(
                Thread.currentThread().getName(), own.task, own.metrics);
    }

    private void add(String name, String description, LongSupplier source) {
        Gauge<Long> gauge =
                (config, now) -> {
                    try {
                        return source.getAsLong();
                    } catch (IllegalStateException closed) {
                        return 0L;
                    }
                };
        metrics.addStoreLevelMutableMetric(
                task,
                layout.kind().metricsScope,
                layout.name(),
                name,
                description,
                Sensor.RecordingLevel.INFO,
                gauge);
    }
}
