/* Where windows lie in time.
 *
 * A window is named by its end. Ends are 128 bits wide, so windows that reach past either limit of
 * int64_t stay distinct and in order, and no arithmetic here overflows. Only what goes to the store
 * or to the host is cut to 64 bits.
 *
 * The starts and ends of all windows cut time into slices, at most two for each slide. Every window
 * is a whole number of slices, and all the times in a slice have the same windows. */
#ifndef WINDOW_TIME_GRID_H
#define WINDOW_TIME_GRID_H

#include "sill/windows.h"
#include "window/common/times.h"

/* Later than the end of any window that holds a time. */
#define GRID_NEVER ((int128)1 << 100)

struct grid {
    int128 size; /* Both are 2^64 for the global window. */
    int128 slide;
    int64_t lateness;
    uint64_t first_start; /* How far past INT64_MIN the first window starts. */
    uint64_t spare;       /* size % slide */
};

/* The windows that end at first, first + slide, ... last. None if first > last. */
struct ends {
    int128 first;
    int128 last;
};

struct placement {
    struct ends ends; /* Of the windows that hold a time. */
    int64_t slice_start;
    int64_t slice_last; /* Inclusive. */
};

/* Checks the options that shape windows. Given windows may end at any time, so theirs is a grid of
 * single units, on which each lies at its last. Sessions do not use the grid that they get. */
sill_status grid_init(struct grid *grid, const sill_windows_options *options, sill_error *error);

static inline bool grid_is_global(const struct grid *grid)
{
    return grid->slide > INT64_MAX;
}

static inline bool grid_overlaps(const struct grid *grid)
{
    return grid->size > grid->slide;
}

/* How long before `time` the latest window started. */
static inline uint64_t grid_phase(const struct grid *grid, int64_t time)
{
    const uint64_t elapsed = (uint64_t)time - (uint64_t)INT64_MIN;
    if (grid_is_global(grid)) {
        return elapsed;
    }
    const uint64_t slide = (uint64_t)grid->slide;
    const uint64_t phase = elapsed % slide;
    return phase - grid->first_start + (phase < grid->first_start ? slide : 0);
}

static inline struct placement grid_place(const struct grid *grid, int64_t time)
{
    const uint64_t phase = grid_phase(grid, time);
    const int128 latest_start = (int128)time - phase;
    /* One window ends `spare` into each slide, and only the times before that are in it. */
    const int128 end_in_slide = latest_start + grid->spare;
    const bool before_it = phase < grid->spare;
    return (struct placement){
        .ends = {before_it ? end_in_slide : end_in_slide + grid->slide, latest_start + grid->size},
        .slice_start = time_clamp(before_it ? latest_start : end_in_slide),
        .slice_last = time_clamp((before_it ? end_in_slide : latest_start + grid->slide) - 1),
    };
}

static inline int128 grid_first_end_after(const struct grid *grid, int64_t time)
{
    return grid_place(grid, time).ends.first;
}

static inline int64_t grid_start(const struct grid *grid, int128 end)
{
    return time_clamp(end - grid->size);
}

/* Whether `watermark` has reached the window's end. */
static inline bool end_is_reached(int128 end, int64_t watermark)
{
    return end != GRID_NEVER && (end <= watermark || watermark == SILL_TIME_END);
}

/* The end of the first window that `watermark` has not reached, or GRID_NEVER. */
int128 grid_first_unreached(const struct grid *grid, int64_t watermark);
/* The end of the first window that has not expired at `watermark`, or GRID_NEVER. */
int128 grid_first_unexpired(const struct grid *grid, int64_t watermark);

#endif
