/* Plays a workload on Sill through the harness, and records what the store does meanwhile.
 *
 * A recording holds no pointer, so that a child process can fill it in shared memory. */
#ifndef CLI_BENCH_RECORDING_H
#define CLI_BENCH_RECORDING_H

#include <stdbool.h>

#include "harness/events.h"

/* Times are in nanoseconds and sizes in bytes. Totals leave out the preload. */
enum metric {
    METRIC_BUDGET,
    METRIC_EVENTS_PER_SECOND,
    METRIC_WALL_PER_EVENT,
    METRIC_CPU_PER_EVENT,
    METRIC_BATCH_P50,
    METRIC_BATCH_P99,
    METRIC_BATCH_P999,
    METRIC_BATCH_MAX,
    METRIC_FIRE_MAX,
    METRIC_CHECKPOINT_PAUSE,
    METRIC_COUNTED_PEAK,
    METRIC_ANONYMOUS_PEAK,
    METRIC_RESIDENT_PEAK,
    METRIC_SPILLED,
    METRIC_MERGED,
    METRIC_DISK_PEAK,
    METRIC_SPILLS,
    METRIC_MERGES,
    METRIC_STALLS,
    METRIC_COUNT,
};

enum trace {
    TRACE_TIME,
    TRACE_MEMORY, /* What the budget counts. */
    TRACE_SPILLED,
    TRACE_MERGED,
    TRACE_DISK, /* The spilled files that are still needed. */
    TRACE_COUNT,
};

enum {
    SAMPLES_MAX = 256
};

struct recording {
    uint64_t output_hash;
    uint64_t output_rows;
    double metrics[METRIC_COUNT];
    /* From the first event to the end, about evenly spaced however long that took. */
    uint64_t samples[SAMPLES_MAX][TRACE_COUNT];
    size_t sample_count;
};

/* `folder` exists and is empty. Any failure ends the process with a message and status 1. */
void recording_make(struct recording *recording, const struct workload *workload,
                    const struct events *events, bool evict, const char *folder);

#endif
