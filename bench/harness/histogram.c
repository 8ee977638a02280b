#include "histogram.h"

#include <stddef.h>

#define STEPS (UINT64_C(1) << HISTOGRAM_STEP_BITS)

/* Values below twice STEPS have a bucket each. From there every doubling has STEPS of them. */
static size_t bucket_of(uint64_t value)
{
    const unsigned shift = 63 - HISTOGRAM_STEP_BITS - (unsigned)__builtin_clzll(value | STEPS);
    return shift * STEPS + (value >> shift);
}

static uint64_t last_value_of(size_t bucket)
{
    const size_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, uint64_t duration_ns)
{
    histogram->buckets[bucket_of(duration_ns)]++;
    histogram->count++;
    histogram->total_ns += duration_ns;
    if (duration_ns > histogram->max_ns) {
        histogram->max_ns = duration_ns;
    }
}

uint64_t histogram_quantile_ns(const struct histogram *histogram, double share)
{
    uint64_t count = 0;
    for (size_t bucket = 0; last_value_of(bucket) < histogram->max_ns; bucket++) {
        count += histogram->buckets[bucket];
        if (count > 0 && (double)count >= share * (double)histogram->count) {
            return last_value_of(bucket);
        }
    }
    return histogram->max_ns;
}
