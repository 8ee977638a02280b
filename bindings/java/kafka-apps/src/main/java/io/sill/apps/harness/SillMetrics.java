package io.sill.apps.harness;

import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

import java.util.LongSummaryStatistics;
import java.util.Map;

/** What the open Sill stores of an application report. On other stores, all of it is 0. */
public record SillMetrics(int stores, long spilledBytes, long poolBytesPeak) {
    public static SillMetrics of(Map<MetricName, ? extends Metric> metrics) {
        LongSummaryStatistics spilled = gauges(metrics, "spilled-bytes-total");
        long poolBytesPeak = Math.max(0, gauges(metrics, "pool-memory-bytes-peak").getMax());
        return new SillMetrics((int) spilled.getCount(), spilled.getSum(), poolBytesPeak);
    }

    private static LongSummaryStatistics gauges(
            Map<MetricName, ? extends Metric> metrics, String name) {
        return metrics.values().stream()
                .filter(metric -> metric.metricName().name().equals(name))
                .mapToLong(metric -> ((Number) metric.metricValue()).longValue())
                .summaryStatistics();
    }
}
