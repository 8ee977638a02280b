/* Durations, counted in buckets that are at most 1/32 of their value wide. Start from all zeros. */
#ifndef BENCH_HISTOGRAM_H
#define BENCH_HISTOGRAM_H

#include <stdint.h>

enum {
    HISTOGRAM_STEP_BITS = 5,
    HISTOGRAM_BUCKETS = (65 - HISTOGRAM_STEP_BITS) << HISTOGRAM_STEP_BITS,
};

struct histogram {
    uint64_t count;
    uint64_t total_ns;
    uint64_t max_ns;
    uint32_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t duration_ns);
/* What `share` of the durations (0.999 for p99.9) do not exceed, rounded up. 0 if it is empty. */
uint64_t histogram_quantile_ns(const struct histogram *histogram, double share);

#endif
