/* The window operator's handle. Beside the options it holds only copies of what is in the store,
 * and working memory, which a few pages and one batch bound.
 *
 * It keeps its state in one of two ways, as its rules say. Where the panes follow from the
 * watermark and the accumulators alone, those are all that it stores (window/slices/slices.h),
 * written blind and purged in bulk. Otherwise each key's window has a track
 * (window/tracks/tracker.h). */
#ifndef WINDOW_OPERATOR_WINDOWS_H
#define WINDOW_OPERATOR_WINDOWS_H

#include "window/common/claim.h"
#include "window/operator/batch.h"
#include "window/operator/lanes.h"
#include "window/operator/outlook.h"
#include "window/slices/slices.h"
#include "window/tracks/tracker.h"

struct sill_windows {
    struct claim claim;
    struct rules rules;
    struct grid grid;
    sill_aggregate aggregate;

    struct outlook outlook;
    struct slices slices;
    struct tracker tracker;
    struct lanes lanes;
    uint64_t lanes_generation; /* Of the store, while the lanes are as it has them. */
    struct progress *progress; /* Of the lane that is being worked on. */

    struct batch batch;
    sill_page rows;
    size_t rows_visited; /* Of those last read from a queue. */
    sill_buffer scratch;
};

/* The calls' own work, which runs between loading and saving the lanes
 * (window/operator/lane_work.c). */

bool windows_are_firing(const sill_windows *windows);
sill_status windows_join_lanes(sill_windows *windows, sill_error *error);
/* A refused event is no failure of the operator's: it is left in `refusal`. */
sill_status windows_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                        sill_status *refusal, sill_error *error);
sill_status windows_fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                         sill_error *error);

/* The same for one lane. */

static inline bool lane_is_firing(const sill_windows *windows)
{
    return progress_is_firing(windows->progress, &windows->rules);
}

/* Goes on from events[*taken]. */
sill_status lane_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                     sill_status *refusal, sill_error *error);
sill_status lane_fire_slices(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                             sill_error *error);
sill_status lane_fire_tracks(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                             sill_error *error);

#endif
