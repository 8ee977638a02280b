#include "window/slices/slices.h"

#include "base/error.h"
#include "window/common/parts.h"
#include "window/slices/summary.h"
#include "window/slices/waiting.h"

enum {
    /* Firing merges a window's buckets, so they must be few. Disk comes back a bucket at a time,
     * and a scan steps over the slices in them that are not the window's, so not too few. */
    BUCKETS_PER_WINDOW = 8,
};

sill_status purge_before(sill_table *table, int128 horizon, sill_error *error)
{
    TRY(sill_table_purge(table, time_clamp(horizon), error));
    const sill_range the_rest = SILL_RANGE_ALL;
    return horizon > INT64_MAX ? sill_table_delete_range(table, &the_rest, error) : SILL_OK;
}

static int64_t bucket_span(const struct slices *slices, int64_t wanted)
{
    const struct grid *grid = slices->grid;
    if (grid_is_global(grid)) {
        return 0;
    }
    if (!slices_are_shared(slices)) {
        return (int64_t)time_max(grid->slide, wanted);
    }
    /* Slices must be key-major to be folded, and every firing walks the whole of their buckets.
     * A span above the size is therefore left to the waiting table. */
    const int128 usual = time_max(grid->slide, grid->size / BUCKETS_PER_WINDOW);
    return (int64_t)(wanted > grid->size ? usual : time_max(usual, wanted));
}

sill_status slices_open(struct slices *slices, sill_store *store, const char *name,
                        const struct grid *grid, int64_t wanted_span,
                        const sill_aggregate *aggregate, sill_error *error)
{
    slices->grid = grid;
    slices->per_window =
        grid_overlaps(grid) && (aggregate->flags & SILL_AGGREGATE_COMMUTATIVE) == 0;
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = bucket_span(slices, wanted_span);
    slices->time_major = !slices_are_shared(slices) && options.bucket_span > grid->slide;
    TRY(open_part(store, name, "panes", &options, &slices->pane_indexes, error));

    options.flags = slices->time_major ? SILL_TABLE_TIME_MAJOR : 0;
    TRY(open_accumulators(store, name, "contents", options, aggregate, &slices->accumulators,
                          error));
    if (!slices_are_shared(slices)) {
        return SILL_OK;
    }
    slices->block_size = summary_block_size(grid);
    if (slices->block_size > 0) {
        TRY(open_accumulators(store, name, "summary", options, aggregate, &slices->summary, error));
    }
    if (wanted_span <= grid->size) {
        return SILL_OK;
    }
    options.flags = SILL_TABLE_TIME_MAJOR;
    options.bucket_span = wanted_span;
    return open_accumulators(store, name, "waiting", options, aggregate, &slices->waiting, error);
}

void slices_close(struct slices *slices)
{
    sill_table *const tables[] = {slices->accumulators, slices->waiting, slices->summary};
    for (size_t i = 0; i < sizeof tables / sizeof(sill_table *); i++) {
        if (tables[i] != NULL) {
            sill_table_release(tables[i]);
        }
    }
}

sill_status slices_merge(const struct slices *slices, sill_op *ops, size_t count, sill_error *error)
{
    TRY(slices->summary != NULL ? summary_merge(slices, ops, count, error) : SILL_OK);
    if (slices->waiting != NULL) {
        return waiting_merge(slices, ops, count, error);
    }
    if (count == 1) {
        TRY(sill_table_merge(slices->accumulators, &ops->address, ops->value, error));
        return SILL_OK;
    }
    return sill_table_apply(slices->accumulators, ops, count, NULL, error);
}

/* The lowest time at which this window, or any later one, keeps an accumulator. */
static int64_t first_time(const struct slices *slices, int128 end)
{
    return slices->per_window ? window_place(end).time : grid_start(slices->grid, end);
}

sill_status slices_aim(const struct slices *slices, int128 end, sill_scan *scan,
                       struct window_place *place, sill_page *scratch, sill_error *error)
{
    *place = window_place(end);
    scan->range.time_first = first_time(slices, end);
    scan->range.time_last = scan->range.time_first;
    if (slices->per_window) {
        scan->range.field = span_of((sill_bytes){place->field, place->field_size});
    } else if (slices_are_shared(slices)) {
        scan->range.time_last = place->time;
        scan->flags = SILL_SCAN_ACROSS_BUCKETS;
    }
    return slices->waiting != NULL ? waiting_admit(slices, end, scratch, error) : SILL_OK;
}

sill_status slices_scan(const struct slices *slices, int128 end, uint32_t rows_max,
                        sill_buffer *bookmark, sill_page *page, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = rows_max;
    scan.range = range_of_groups(slices->groups);
    struct window_place place;
    TRY(slices_aim(slices, end, &scan, &place, page, error));
    if (slices->summary == NULL) {
        return sill_table_scan(slices->accumulators, &scan, bookmark, page, error);
    }
    TRY(summary_advance(slices, end, page, error));
    return sill_table_scan(slices->summary, &scan, bookmark, page, error);
}

sill_status slices_catch_up(const struct slices *slices, int128 end, sill_page *scratch,
                            sill_error *error)
{
    if (slices->summary == NULL) {
        return SILL_OK;
    }
    TRY(slices->waiting != NULL ? waiting_admit(slices, end, scratch, error) : SILL_OK);
    return summary_advance(slices, end, scratch, error);
}

sill_status slices_has_key(const struct slices *slices, int128 end, struct owner owner,
                           sill_page *scratch, bool *found, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = 1;
    scan.range = range_of_owner(owner);
    struct window_place place;
    TRY(slices_aim(slices, end, &scan, &place, scratch, error));
    TRY(sill_table_scan(slices->accumulators, &scan, NULL, scratch, error));
    *found = scratch->count > 0;
    return SILL_OK;
}

/* Moves `*time` on to the earliest entry of a time-major table, or returns SILL_NOT_FOUND. */
static sill_status find_entry(sill_table *table, int64_t *time, sill_page *page, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_ADDRESSES_ONLY;
    scan.rows_max = 1;
    scan.range.time_first = *time;
    /* Groups come before times in a bucket, so a later group may have an earlier entry. */
    for (sill_status status = SILL_NOT_FOUND;; status = SILL_OK) {
        TRY(sill_table_scan(table, &scan, NULL, page, error));
        if (page->count == 0) {
            return status;
        }
        *time = page->rows[0].address.time;
        if (*time == scan.range.time_first) {
            return SILL_OK;
        }
        scan.range.group_first = page->rows[0].address.group + 1;
        scan.range.time_last = *time - 1;
    }
}

/* Moves `*time` to the start of the first bucket that reaches it, or returns SILL_NOT_FOUND. */
static sill_status find_bucket(sill_table *table, int64_t *time, sill_error *error)
{
    sill_bucket_info bucket = SILL_BUCKET_INFO_INIT;
    const sill_status status = sill_table_find_bucket(table, *time, &bucket, error);
    *time = bucket.time_first;
    return status;
}

sill_status slices_next_window(const struct slices *slices, int128 *end, sill_page *scratch,
                               sill_error *error)
{
    const struct grid *grid = slices->grid;
    const int128 following = *end + grid->slide;
    *end = GRID_NEVER;
    if (following - grid->size > INT64_MAX) {
        return SILL_OK;
    }
    int64_t time = first_time(slices, following);
    sill_status status = slices->time_major
                             ? find_entry(slices->accumulators, &time, scratch, error)
                             : find_bucket(slices->accumulators, &time, error);
    TRY(status);
    if (status == SILL_OK) {
        *end = time_max(following, grid_first_end_after(grid, time));
    }
    if (slices->waiting != NULL && *end > following) {
        time = first_time(slices, following);
        status = find_entry(slices->waiting, &time, scratch, error);
        TRY(status);
        if (status == SILL_OK) {
            *end = time_min(*end, time_max(following, grid_first_end_after(grid, time)));
        }
    }
    return SILL_OK;
}

sill_status slices_release(struct slices *slices, struct release release, sill_error *error)
{
    const int128 first_kept = release.first_kept;
    if (first_kept == slices->released.first_kept &&
        release.first_unfired == slices->released.first_unfired) {
        return SILL_OK;
    }
    slices->released = release;
    if (first_kept == GRID_NEVER) {
        TRY(slices->waiting != NULL ? purge_before(slices->waiting, GRID_NEVER, error) : SILL_OK);
        TRY(slices->summary != NULL ? purge_before(slices->summary, GRID_NEVER, error) : SILL_OK);
        TRY(purge_before(slices->accumulators, GRID_NEVER, error));
        return purge_before(slices->pane_indexes, GRID_NEVER, error);
    }
    TRY(sill_table_purge(slices->accumulators, first_time(slices, first_kept), error));
    if (slices->grid->lateness > 0) {
        TRY(sill_table_purge(slices->pane_indexes, window_place(first_kept).time, error));
    }
    const int64_t unfired = first_time(slices, release.first_unfired);
    TRY(slices->summary != NULL ? sill_table_purge(slices->summary, unfired, error) : SILL_OK);
    return sill_table_hint_time(slices->accumulators, unfired, error);
}
