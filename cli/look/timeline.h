/* Bytes over time, in a bounded number of bins. Only bins that hold something are kept, so one
 * stray time cannot squeeze all the others into a corner. */
#ifndef CLI_TIMELINE_H
#define CLI_TIMELINE_H

#include <stdint.h>

#include "common/text.h"

enum {
    TIMELINE_BINS_MAX = 96
};

struct bin {
    int64_t number; /* Its start, in widths. */
    uint64_t bytes;
    uint64_t count;
};

/* Start with only the first two set, and end with timeline_free(). */
struct timeline {
    int64_t width;    /* Of a bin. It grows, to a round number where it can. */
    int64_t unit_ns;  /* 0 if unknown. */
    struct bin *bins; /* By time. */
    size_t count;
};

void timeline_add(struct timeline *timeline, int64_t time, uint64_t bytes, uint64_t count);
void timeline_free(struct timeline *timeline);

/* A copy with at most that many bins, which is 12 or more. */
struct timeline timeline_coarser(const struct timeline *timeline, size_t bins_max);

/* Cut to what int64_t holds. */
int64_t timeline_start_of(const struct timeline *timeline, const struct bin *bin);
uint64_t timeline_peak_bytes(const struct timeline *timeline);

#endif
