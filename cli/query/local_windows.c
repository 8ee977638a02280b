#include "local_windows.h"

#include <stdlib.h>

static bool keeps_true_length(const struct grid *grid, struct clock_change change)
{
    const int64_t jump_us = llabs(change.after_us - change.before_us);
    return grid->size_us <= jump_us && jump_us % grid->slide_us == 0;
}

/* Where the earliest window that ends after a reading starts. */
static int64_t first_start(const struct grid *grid, int64_t reading_us)
{
    const int64_t ended_us = reading_us - grid->size_us - grid->offset_us;
    return (floor_divide(ended_us, grid->slide_us) + 1) * grid->slide_us + grid->offset_us;
}

static size_t windows_of_steady_clock(const struct grid *grid, int64_t zone_offset_us,
                                      int64_t time_us, sill_window *windows)
{
    size_t count = 0;
    for (int64_t start_us = first_start(grid, time_us + zone_offset_us) - zone_offset_us;
         start_us <= time_us; start_us += grid->slide_us) {
        windows[count++] = (sill_window){start_us, start_us + grid->size_us};
    }
    return count;
}

size_t local_windows_of(struct zone *zone, const struct grid *grid, int64_t time_us,
                        sill_window *windows)
{
    const struct clock_change change = zone_change_near(zone, time_us);
    if (keeps_true_length(grid, change)) {
        return windows_of_steady_clock(grid, change.before_us, time_us, windows);
    }
    const int64_t reading_us = zone_highest_reading(zone, time_us);
    size_t count = 0;
    for (int64_t from_us = first_start(grid, reading_us); from_us <= reading_us;
         from_us += grid->slide_us) {
        const sill_window window = {zone_first_reaching(zone, from_us),
                                    zone_first_reaching(zone, from_us + grid->size_us)};
        /* Windows from one skipped hour to another are the same, and must count a row once. */
        if (count == 0 || window.start != windows[count - 1].start ||
            window.end != windows[count - 1].end) {
            windows[count++] = window;
        }
    }
    return count;
}
