package io.sill.apps.harness;

import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

import java.util.List;
import java.util.Map;

/** What the open Sill stores of an application report. On other stores, all of it is 0. */
public record SillMetrics(int stores, long spilledBytes) {
    public static SillMetrics of(Map<MetricName, ? extends Metric> metrics) {
        List<Long> spilled = values(metrics, "spilled-bytes-total");
        return new SillMetrics(spilled.size(), spilled.stream().mapToLong(bytes -> bytes).sum());
    }

    private static List<Long> values(Map<MetricName, ? extends Metric> metrics, String name) {
        return metrics.values().stream()
                .filter(metric -> metric.metricName().name().equals(name))
                .map(metric -> ((Number) metric.metricValue()).longValue())
                .toList();
    }
}
