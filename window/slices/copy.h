/* Merging the slices of one table into another. */
#ifndef WINDOW_SLICES_COPY_H
#define WINDOW_SLICES_COPY_H

#include "window/common/shares.h"
#include "window/time/grid.h"

struct copy {
    sill_table *from;
    sill_table *to;
    int64_t unit; /* Times are rounded down to this on the way, so 1 keeps them. */
    sill_groups groups;
};

/* Units count from INT64_MIN, so the result always fits. */
static inline int64_t time_round_down(int64_t time, int64_t unit)
{
    return time - (int64_t)(((uint64_t)time - (uint64_t)INT64_MIN) % (uint64_t)unit);
}

/* Copies the slices that start in [start, end), which may be empty or reach past INT64_MAX. */
sill_status copy_slices(struct copy copy, int128 start, int128 end, sill_page *scratch,
                        sill_error *error);

#endif
