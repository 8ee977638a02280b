/* What windows without tracks hold, and where it lies in the store.
 *
 *     NAME/contents  accumulators, by key and slice or by key and window
 *     NAME/waiting   slices that no window has read yet, if there is one (window/slices/waiting.h)
 *     NAME/summary   for long slides, the next window in few entries (window/slices/summary.h)
 *     NAME/panes     by key and window, the index of its latest late pane
 *
 * Windows share slices, so an event is stored once, at the time at which its slice starts. Firing
 * then folds slices in the order of time, not of arrival. Where that could show, because windows
 * overlap and the aggregate is not commutative, each window gets its own accumulator instead. */
#ifndef WINDOW_SLICES_SLICES_H
#define WINDOW_SLICES_SLICES_H

#include "base/bytes.h"
#include "sill/scan.h"
#include "window/common/shares.h"
#include "window/time/grid.h"
#include "window/time/place.h"

/* What only the windows before `first_kept` need is purged, and what only those before
 * `first_unfired` need spills first. */
struct release {
    int128 first_kept;
    int128 first_unfired;
};
#define NOTHING_RELEASED ((struct release){-GRID_NEVER, -GRID_NEVER})

struct slices {
    const struct grid *grid;
    bool per_window;
    bool time_major; /* A bucket holds many windows, which this order keeps apart. */
    sill_table *accumulators;
    sill_table *waiting; /* May be NULL. */
    sill_table *pane_indexes;

    sill_table *summary; /* May be NULL. */
    int64_t block_size;
    struct release released;

    /* These are of the lane that is being worked on. */
    sill_groups groups;
    int128 *summary_end; /* Of the window that the summary holds. */
};

/* Whether a key may have more than one accumulator in a window. */
static inline bool slices_are_shared(const struct slices *slices)
{
    return grid_overlaps(slices->grid) && !slices->per_window;
}

/* Like sill_table_purge(), but the horizon may lie past INT64_MAX. */
sill_status purge_before(sill_table *table, int128 horizon, sill_error *error);

sill_status slices_open(struct slices *slices, sill_store *store, const char *name,
                        const struct grid *grid, int64_t wanted_span,
                        const sill_aggregate *aggregate, sill_error *error);
/* Returns once the store has let go of the aggregate. */
void slices_close(struct slices *slices);

/* Runs merges into slices or windows. It overwrites `ops`. */
sill_status slices_merge(const struct slices *slices, sill_op *ops, size_t count,
                         sill_error *error);

/* Fills `page` with the next of a window's accumulators, by group, key and time. */
sill_status slices_scan(const struct slices *slices, int128 end, uint32_t rows_max,
                        sill_buffer *bookmark, sill_page *page, sill_error *error);
/* Sets `found` if the key has any accumulator in the window. */
sill_status slices_has_key(const struct slices *slices, int128 end, struct owner owner,
                           sill_page *scratch, bool *found, sill_error *error);
/* Narrows `scan` to a window's accumulators, which are then all in the contents. The scan borrows
 * from `place`. */
sill_status slices_aim(const struct slices *slices, int128 end, sill_scan *scan,
                       struct window_place *place, sill_page *scratch, sill_error *error);

/* Brings the summary, if there is one, on to a window that the watermark has reached. */
sill_status slices_catch_up(const struct slices *slices, int128 end, sill_page *scratch,
                            sill_error *error);

/* Moves `*end` on to the next window that may hold something, or to GRID_NEVER. */
sill_status slices_next_window(const struct slices *slices, int128 *end, sill_page *scratch,
                               sill_error *error);

sill_status slices_release(struct slices *slices, struct release release, sill_error *error);

#endif
