/* What a watermark means for the grid's windows. That changes far less often than the watermark,
 * and takes 128-bit divisions to work out, so it is kept from event to event and from call to call.
 */
#ifndef WINDOW_OPERATOR_OUTLOOK_H
#define WINDOW_OPERATOR_OUTLOOK_H

#include "window/time/grid.h"

struct frontier {
    int128 first_unexpired;
    int128 first_unreached;
};

/* A slice in which an event needs no judging, since one has come on time for all its windows in the
 * same lane. Most events fall in the same slice as the one before. */
struct known_slice {
    int64_t start;
    int64_t last;
};

struct outlook {
    int64_t valid_from; /* The watermarks for which the rest holds. */
    int64_t valid_before;
    struct frontier frontier;
    struct known_slice known;
};
#define NO_OUTLOOK ((struct outlook){.known = {INT64_MAX, INT64_MIN}})

/* Moves the outlook to `watermark`. */
static inline const struct frontier *outlook_frontier(struct outlook *outlook,
                                                      const struct grid *grid, int64_t watermark)
{
    if (UNLIKELY(watermark < outlook->valid_from || watermark >= outlook->valid_before)) {
        const int128 unexpired = grid_first_unexpired(grid, watermark);
        const int128 unreached = grid_first_unreached(grid, watermark);
        const int128 next_expiry =
            grid->lateness == SILL_TIME_END ? GRID_NEVER : unexpired + grid->lateness;
        *outlook = NO_OUTLOOK;
        outlook->valid_from = watermark;
        outlook->valid_before = time_clamp(time_min(next_expiry, unreached));
        outlook->frontier = (struct frontier){unexpired, unreached};
    }
    return &outlook->frontier;
}

#endif
