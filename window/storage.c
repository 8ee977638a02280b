#include "window/storage.h"

#include <stdio.h>

#include "base/error.h"
#include "window/summary.h"
#include "window/waiting.h"

enum {
    /* Firing merges a window's buckets, so they must be few. Disk comes back a bucket at a time,
     * and a scan steps over the slices in them that are not the window's, so not too few. */
    BUCKETS_PER_WINDOW = 8,
    PART_SIZE_MAX = sizeof "/contents" - 1,
};

struct window_place window_place(int128 end)
{
    struct window_place place = {.time = time_clamp(end - 1)};
    if (end - 1 > INT64_MAX) {
        store_be64(place.field, (uint64_t)(end - 1 - INT64_MAX));
        place.field_size = sizeof place.field;
    }
    return place;
}

sill_status open_part(sill_store *store, const char *name, const char *part,
                      const sill_table_options *options, sill_table **table, sill_error *error)
{
    if (strlen(name) > SILL_NAME_SIZE_MAX - PART_SIZE_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the name is past the limit of %zu bytes "
                         "(SILL_NAME_SIZE_MAX, less room to name its tables)",
                         SILL_NAME_SIZE_MAX - PART_SIZE_MAX);
    }
    char table_name[SILL_NAME_SIZE_MAX + 1];
    (void)snprintf(table_name, sizeof table_name, "%s/%s", name, part);
    return sill_table_open(store, table_name, options, table, error);
}

sill_status open_accumulators(sill_store *store, const char *name, const char *part,
                              sill_table_options options, const sill_aggregate *aggregate,
                              sill_table **table, sill_error *error)
{
    sill_combiner combiner = SILL_COMBINER_INIT;
    combiner.name = aggregate->name;
    combiner.combine = aggregate->merge;
    combiner.context = aggregate->context;
    if ((aggregate->flags & SILL_AGGREGATE_THREAD_SAFE) != 0) {
        combiner.flags = SILL_COMBINER_THREAD_SAFE;
    }
    options.rule = SILL_RULE_COMBINE;
    options.combiner = &combiner;
    return open_part(store, name, part, &options, table, error);
}

sill_status purge_before(sill_table *table, int128 horizon, sill_error *error)
{
    TRY(sill_table_purge(table, time_clamp(horizon), error));
    const sill_range the_rest = SILL_RANGE_ALL;
    return horizon > INT64_MAX ? sill_table_delete_range(table, &the_rest, error) : SILL_OK;
}

static int64_t bucket_span(const struct storage *storage, int64_t wanted)
{
    const struct grid *grid = storage->grid;
    if (grid_is_global(grid)) {
        return 0;
    }
    if (!storage_has_several_slices(storage)) {
        return (int64_t)time_max(grid->slide, wanted);
    }
    /* Slices must be key-major to be folded, and every firing walks the whole of their buckets.
     * A span above the size is therefore left to the waiting table. */
    const int128 usual = time_max(grid->slide, grid->size / BUCKETS_PER_WINDOW);
    return (int64_t)(wanted > grid->size ? usual : time_max(usual, wanted));
}

sill_status storage_open(struct storage *storage, sill_store *store, const char *name,
                         const struct grid *grid, int64_t wanted_span,
                         const sill_aggregate *aggregate, sill_error *error)
{
    storage->grid = grid;
    storage->per_window =
        grid_overlaps(grid) && (aggregate->flags & SILL_AGGREGATE_COMMUTATIVE) == 0;
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = bucket_span(storage, wanted_span);
    storage->time_major = !storage_has_several_slices(storage) && options.bucket_span > grid->slide;
    TRY(open_part(store, name, "panes", &options, &storage->pane_indexes, error));

    options.flags = storage->time_major ? SILL_TABLE_TIME_MAJOR : 0;
    TRY(open_accumulators(store, name, "contents", options, aggregate, &storage->accumulators,
                          error));
    if (!storage_has_several_slices(storage)) {
        return SILL_OK;
    }
    storage->block_size = summary_block_size(grid);
    if (storage->block_size > 0) {
        TRY(open_accumulators(store, name, "summary", options, aggregate, &storage->summary,
                              error));
    }
    if (wanted_span <= grid->size) {
        return SILL_OK;
    }
    options.flags = SILL_TABLE_TIME_MAJOR;
    options.bucket_span = wanted_span;
    return open_accumulators(store, name, "waiting", options, aggregate, &storage->waiting, error);
}

void storage_close(struct storage *storage)
{
    sill_table *const tables[] = {storage->accumulators, storage->waiting, storage->summary};
    for (size_t i = 0; i < sizeof tables / sizeof(sill_table *); i++) {
        if (tables[i] != NULL) {
            sill_table_unbind(tables[i]);
        }
    }
}

sill_status storage_merge(const struct storage *storage, sill_op *ops, size_t count,
                          sill_error *error)
{
    TRY(storage->summary != NULL ? summary_merge(storage, ops, count, error) : SILL_OK);
    return storage->waiting != NULL
               ? waiting_merge(storage, ops, count, error)
               : sill_table_apply(storage->accumulators, ops, count, NULL, error);
}

/* The lowest time at which this window, or any later one, keeps an accumulator. */
static int64_t first_time(const struct storage *storage, int128 end)
{
    return storage->per_window ? window_place(end).time : grid_start(storage->grid, end);
}

sill_status storage_aim(const struct storage *storage, int128 end, sill_scan *scan,
                        struct window_place *place, sill_page *scratch, sill_error *error)
{
    *place = window_place(end);
    scan->range.time_first = first_time(storage, end);
    scan->range.time_last = scan->range.time_first;
    if (storage->per_window) {
        scan->range.field = span_of((sill_bytes){place->field, place->field_size});
    } else if (storage_has_several_slices(storage)) {
        scan->range.time_last = place->time;
        scan->flags = SILL_SCAN_ACROSS_BUCKETS;
    }
    return storage->waiting != NULL ? waiting_admit(storage, end, scratch, error) : SILL_OK;
}

sill_status storage_scan(const struct storage *storage, int128 end, uint32_t rows_max,
                         sill_buffer *bookmark, sill_page *page, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = rows_max;
    scan.range = range_of_groups(storage->groups);
    struct window_place place;
    TRY(storage_aim(storage, end, &scan, &place, page, error));
    if (storage->summary == NULL) {
        return sill_table_scan(storage->accumulators, &scan, bookmark, page, error);
    }
    TRY(summary_advance(storage, end, page, error));
    return sill_table_scan(storage->summary, &scan, bookmark, page, error);
}

sill_status storage_catch_up(const struct storage *storage, int128 end, sill_page *scratch,
                             sill_error *error)
{
    if (storage->summary == NULL) {
        return SILL_OK;
    }
    TRY(storage->waiting != NULL ? waiting_admit(storage, end, scratch, error) : SILL_OK);
    return summary_advance(storage, end, scratch, error);
}

sill_status storage_has_key(const struct storage *storage, int128 end, struct owner owner,
                            sill_page *scratch, bool *found, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = 1;
    scan.range = range_of_owner(owner);
    struct window_place place;
    TRY(storage_aim(storage, end, &scan, &place, scratch, error));
    TRY(sill_table_scan(storage->accumulators, &scan, NULL, scratch, error));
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

sill_status storage_next_window(const struct storage *storage, int128 *end, sill_page *scratch,
                                sill_error *error)
{
    const struct grid *grid = storage->grid;
    const int128 following = *end + grid->slide;
    *end = GRID_NEVER;
    if (following - grid->size > INT64_MAX) {
        return SILL_OK;
    }
    int64_t time = first_time(storage, following);
    sill_status status = storage->time_major
                             ? find_entry(storage->accumulators, &time, scratch, error)
                             : find_bucket(storage->accumulators, &time, error);
    TRY(status);
    if (status == SILL_OK) {
        *end = time_max(following, grid_first_end_after(grid, time));
    }
    if (storage->waiting != NULL && *end > following) {
        time = first_time(storage, following);
        status = find_entry(storage->waiting, &time, scratch, error);
        TRY(status);
        if (status == SILL_OK) {
            *end = time_min(*end, time_max(following, grid_first_end_after(grid, time)));
        }
    }
    return SILL_OK;
}

sill_status storage_release(const struct storage *storage, int128 first_kept, int128 first_unfired,
                            sill_error *error)
{
    if (first_kept == GRID_NEVER) {
        TRY(storage->waiting != NULL ? purge_before(storage->waiting, GRID_NEVER, error) : SILL_OK);
        TRY(storage->summary != NULL ? purge_before(storage->summary, GRID_NEVER, error) : SILL_OK);
        TRY(purge_before(storage->accumulators, GRID_NEVER, error));
        return purge_before(storage->pane_indexes, GRID_NEVER, error);
    }
    TRY(sill_table_purge(storage->accumulators, first_time(storage, first_kept), error));
    if (storage->grid->lateness > 0) {
        TRY(sill_table_purge(storage->pane_indexes, window_place(first_kept).time, error));
    }
    const int64_t unfired = first_time(storage, first_unfired);
    TRY(storage->summary != NULL ? sill_table_purge(storage->summary, unfired, error) : SILL_OK);
    return sill_table_hint_time(storage->accumulators, unfired, error);
}
