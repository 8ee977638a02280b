/* What windows without tracks hold, and where it lies in the store.
 *
 *     NAME/contents  accumulators, by key and slice or by key and window
 *     NAME/waiting   slices that no window has read yet, if there is one (window/waiting.h)
 *     NAME/summary   for long slides, the next window in few entries (window/summary.h)
 *     NAME/panes     by key and window, the index of its latest late pane
 *
 * Windows share slices, so an event is stored once, at the time at which its slice starts. Firing
 * then folds slices in the order of time, not of arrival. Where that could show, because windows
 * overlap and the aggregate is not commutative, each window gets its own accumulator instead. */
#ifndef WINDOW_STORAGE_H
#define WINDOW_STORAGE_H

#include "base/bytes.h"
#include "sill/scan.h"
#include "window/grid.h"
#include "window/owner.h"
#include "window/shares.h"

struct storage {
    const struct grid *grid;
    bool per_window;
    bool time_major; /* A bucket holds many windows, which this order keeps apart. */
    sill_table *accumulators;
    sill_table *waiting; /* May be NULL. */
    sill_table *pane_indexes;

    sill_table *summary; /* May be NULL. */
    int64_t block_size;

    /* These are of the lane that is being worked on. */
    sill_groups groups;
    int128 *summary_end; /* Of the window that the summary holds. */
};

/* Where something about one window is kept: at the window's last time. Windows that end past
 * INT64_MAX share that time, so the field says how far past. */
struct window_place {
    int64_t time;
    uint8_t field_size;
    uint8_t field[8];
};

struct window_place window_place(int128 end);

/* As eight bytes that sort as times do. */
static inline void store_ordered_time(uint8_t *to, int64_t time)
{
    store_be64(to, (uint64_t)time ^ (uint64_t)INT64_MIN);
}

static inline int64_t load_ordered_time(const uint8_t *from)
{
    return (int64_t)(load_be64(from) ^ (uint64_t)INT64_MIN);
}

/* For a window that its end alone does not name: at its last time, with its start as the field. */
static inline struct window_place bounds_place(sill_window window)
{
    struct window_place place = {.time = time_clamp((int128)window.end - 1),
                                 .field_size = sizeof place.field};
    store_ordered_time(place.field, window.start);
    return place;
}

/* The address borrows from `place`. */
static inline sill_address window_address(struct owner owner, const struct window_place *place)
{
    return (sill_address){.key = owner.key,
                          .field = {place->field, place->field_size},
                          .time = place->time,
                          .group = owner.group};
}

/* Whether a key may have more than one accumulator in a window. */
static inline bool storage_has_several_slices(const struct storage *storage)
{
    return grid_overlaps(storage->grid) && !storage->per_window;
}

/* Opens the table NAME/PART. */
sill_status open_part(sill_store *store, const char *name, const char *part,
                      const sill_table_options *options, sill_table **table, sill_error *error);

/* The same for a table in which the aggregate combines the entries. */
sill_status open_accumulators(sill_store *store, const char *name, const char *part,
                              sill_table_options options, const sill_aggregate *aggregate,
                              sill_table **table, sill_error *error);

/* Like sill_table_purge(), but the horizon may lie past INT64_MAX. */
sill_status purge_before(sill_table *table, int128 horizon, sill_error *error);

sill_status storage_open(struct storage *storage, sill_store *store, const char *name,
                         const struct grid *grid, int64_t wanted_span,
                         const sill_aggregate *aggregate, sill_error *error);
/* Returns once the store has let go of the aggregate. */
void storage_close(struct storage *storage);

/* Runs merges into slices or windows. It overwrites `ops`. */
sill_status storage_merge(const struct storage *storage, sill_op *ops, size_t count,
                          sill_error *error);

/* Fills `page` with the next of a window's accumulators, by group, key and time. */
sill_status storage_scan(const struct storage *storage, int128 end, uint32_t rows_max,
                         sill_buffer *bookmark, sill_page *page, sill_error *error);
/* Sets `found` if the key has any accumulator in the window. */
sill_status storage_has_key(const struct storage *storage, int128 end, struct owner owner,
                            sill_page *scratch, bool *found, sill_error *error);
/* Narrows `scan` to a window's accumulators, which are then all in the contents. The scan borrows
 * from `place`. */
sill_status storage_aim(const struct storage *storage, int128 end, sill_scan *scan,
                        struct window_place *place, sill_page *scratch, sill_error *error);

/* Brings the summary, if there is one, on to a window that the watermark has reached. */
sill_status storage_catch_up(const struct storage *storage, int128 end, sill_page *scratch,
                             sill_error *error);

/* Moves `*end` on to the next window that may hold something, or to GRID_NEVER. */
sill_status storage_next_window(const struct storage *storage, int128 *end, sill_page *scratch,
                                sill_error *error);

/* Purges what only the windows before `first_kept` need, and lets what only those before
 * `first_unfired` need spill first. */
sill_status storage_release(const struct storage *storage, int128 first_kept, int128 first_unfired,
                            sill_error *error);

#endif
