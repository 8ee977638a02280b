#include "window/time/grid.h"

#include <inttypes.h>

#include "base/error.h"

static sill_status check_positive(const char *name, int64_t value, sill_error *error)
{
    if (value <= 0) {
        return error_set(error, SILL_INVALID, "a window's %s must be above 0, not %" PRId64, name,
                         value);
    }
    return SILL_OK;
}

static sill_status check_gridless(const char *what, const sill_windows_options *options,
                                  sill_error *error)
{
    if (options->size != 0 || options->slide != 0 || options->offset != 0) {
        return error_set(error, SILL_INVALID, "%s has no size, slide or offset; check the kind",
                         what);
    }
    return SILL_OK;
}

static sill_status check_shape(const sill_windows_options *options, sill_error *error)
{
    switch (options->kind) {
    case SILL_WINDOW_GLOBAL:
        return check_gridless("the global window", options, error);
    case SILL_WINDOW_GIVEN:
        return check_gridless("a given window", options, error);
    case SILL_WINDOW_SESSION:
        TRY(check_gridless("a session", options, error));
        return check_positive("gap", options->gap, error);
    case SILL_WINDOW_TUMBLING:
        if (options->slide != 0) {
            return error_set(error, SILL_INVALID, "tumbling windows have no slide");
        }
        return check_positive("size", options->size, error);
    case SILL_WINDOW_SLIDING:
        TRY(check_positive("size", options->size, error));
        return check_positive("slide", options->slide, error);
    default:
        return error_set(error, SILL_INVALID, "%" PRIu32 " is no kind of window", options->kind);
    }
}

sill_status grid_init(struct grid *grid, const sill_windows_options *options, sill_error *error)
{
    TRY(check_shape(options, error));
    *grid = (struct grid){.lateness = options->lateness};
    if (options->size == 0) {
        grid->size = grid->slide = options->kind == SILL_WINDOW_GIVEN ? 1 : (int128)1 << 64;
        return SILL_OK;
    }
    grid->size = options->size;
    grid->slide = options->kind == SILL_WINDOW_SLIDING ? options->slide : options->size;
    grid->first_start = (uint64_t)(((int128)options->offset - INT64_MIN) % grid->slide);
    grid->spare = (uint64_t)(grid->size % grid->slide);
    return SILL_OK;
}

int128 grid_first_unreached(const struct grid *grid, int64_t watermark)
{
    return watermark == SILL_TIME_END ? GRID_NEVER : grid_first_end_after(grid, watermark);
}

int128 grid_first_unexpired(const struct grid *grid, int64_t watermark)
{
    if (watermark == SILL_TIME_END) {
        return GRID_NEVER;
    }
    /* No window ends at INT64_MIN, so a horizon that stops there expires none. */
    const int64_t horizon = grid->lateness == SILL_TIME_END
                                ? INT64_MIN
                                : time_clamp((int128)watermark - grid->lateness);
    return grid_first_end_after(grid, horizon);
}
