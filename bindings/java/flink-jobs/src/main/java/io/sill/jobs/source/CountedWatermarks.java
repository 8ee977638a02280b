package io.sill.jobs.source;

import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/** Watermarks paced by events and not by the clock, so that every run fires at the same events. */
public final class CountedWatermarks<T> implements WatermarkGenerator<T> {
    private static final int EVENTS_APART = 256;

    private final long lagMs;
    private long latestMs = Long.MIN_VALUE;
    private long events;

    public CountedWatermarks(long lagMs) {
        this.lagMs = lagMs;
    }

    @Override
    public void onEvent(T event, long timeMs, WatermarkOutput output) {
        latestMs = Math.max(latestMs, timeMs);
        if (++events % EVENTS_APART == 0) {
            output.emitWatermark(new Watermark(latestMs - lagMs - 1));
        }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
}
