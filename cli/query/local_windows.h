/* Tumbling and sliding windows that follow a zone's clocks.
 *
 * They lie on a grid of readings, and each bound is the time at which the clocks first reach it. So
 * a day runs from midnight to midnight, in 23, 24 or 25 hours. Windows that a change of the clocks
 * moves by whole slides, and that are no longer than the change, keep their true length instead: an
 * hour that occurs twice is two hourly windows. */
#ifndef CLI_LOCAL_WINDOWS_H
#define CLI_LOCAL_WINDOWS_H

#include "common/units.h"
#include "sill/windows.h"
#include "zone.h"

/* Windows of `size_us` that start at the readings offset + n * slide. */
struct grid {
    int64_t size_us;
    int64_t slide_us;
    int64_t offset_us; /* From 0 to below the slide. */
};

/* These keep a row's windows within a fixed memory, and sums of times from overflowing. */
#define LOCAL_WINDOWS_PER_TIME_MAX 20000
#define LOCAL_WINDOW_LENGTH_MAX_US (1000000 * DAY_US)

/* The most windows that can hold one time. */
static inline size_t grid_overlap(const struct grid *grid)
{
    return (size_t)((grid->size_us - 1) / grid->slide_us + 1);
}

/* Fills `windows`, which has room for grid_overlap(), with those that hold a time, earliest first.
 * Returns their number. */
size_t local_windows_of(struct zone *zone, const struct grid *grid, int64_t time_us,
                        sill_window *windows);

#endif
