#include "window/contents.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"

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
                         "the name of the windows is past the limit of %zu bytes "
                         "(SILL_NAME_SIZE_MAX, less room to name their tables)",
                         SILL_NAME_SIZE_MAX - PART_SIZE_MAX);
    }
    char table_name[SILL_NAME_SIZE_MAX + 1];
    (void)snprintf(table_name, sizeof table_name, "%s/%s", name, part);
    return sill_table_open(store, table_name, options, table, error);
}

static int64_t bucket_span(const struct grid *grid)
{
    if (grid_is_global(grid)) {
        return 0;
    }
    return (int64_t)time_max(grid->slide, grid->size / BUCKETS_PER_WINDOW);
}

sill_status contents_open(struct contents *contents, sill_store *store, const char *name,
                          const struct grid *grid, const sill_aggregate *aggregate,
                          sill_error *error)
{
    contents->grid = grid;
    contents->per_window =
        grid_overlaps(grid) && (aggregate->flags & SILL_AGGREGATE_COMMUTATIVE) == 0;

    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = bucket_span(grid);
    TRY(open_part(store, name, "panes", &options, &contents->pane_indexes, error));

    sill_combiner combiner = SILL_COMBINER_INIT;
    combiner.name = aggregate->name;
    combiner.combine = aggregate->merge;
    combiner.context = aggregate->context;
    if ((aggregate->flags & SILL_AGGREGATE_THREAD_SAFE) != 0) {
        combiner.flags = SILL_COMBINER_THREAD_SAFE;
    }
    options.rule = SILL_RULE_COMBINE;
    options.combiner = &combiner;
    if (contents->per_window) {
        options.bucket_span = (int64_t)grid->slide;
    }
    return open_part(store, name, "contents", &options, &contents->accumulators, error);
}

void contents_close(struct contents *contents)
{
    if (contents->accumulators != NULL) {
        sill_table_unbind(contents->accumulators);
    }
}

/* The lowest time at which this window, or any later one, keeps an accumulator. */
static int64_t first_time(const struct contents *contents, int128 end)
{
    return contents->per_window ? window_place(end).time : grid_start(contents->grid, end);
}

static sill_span exactly(sill_bytes bytes)
{
    return (sill_span){.from = bytes, .to = bytes, .end = SILL_SPAN_THROUGH};
}

/* Narrows `scan` to the window, and runs it. */
static sill_status scan_window(const struct contents *contents, int128 end, sill_scan scan,
                               sill_buffer *token, sill_page *page, sill_error *error)
{
    const struct window_place place = window_place(end);
    scan.range.time_first = first_time(contents, end);
    scan.range.time_last = scan.range.time_first;
    if (contents->per_window) {
        scan.range.field = exactly((sill_bytes){place.field, place.field_size});
    } else if (contents_has_several_slices(contents)) {
        scan.range.time_last = place.time;
        scan.flags = SILL_SCAN_ACROSS_BUCKETS;
    }
    return sill_table_scan(contents->accumulators, &scan, token, page, error);
}

sill_status contents_scan(const struct contents *contents, int128 end, uint32_t rows_max,
                          sill_buffer *token, sill_page *page, sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = rows_max;
    return scan_window(contents, end, scan, token, page, error);
}

sill_status contents_scan_key(const struct contents *contents, int128 end, struct owner owner,
                              uint32_t rows_max, sill_buffer *token, sill_page *page,
                              sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = rows_max;
    scan.range.group_first = owner.group;
    scan.range.group_last = owner.group;
    scan.range.key = exactly(owner.key);
    return scan_window(contents, end, scan, token, page, error);
}

sill_status contents_next_window(const struct contents *contents, int128 *end, sill_error *error)
{
    const struct grid *grid = contents->grid;
    const int128 following = *end + grid->slide;
    *end = GRID_NEVER;
    if (following - grid->size > INT64_MAX) {
        return SILL_OK;
    }
    sill_bucket_info bucket = SILL_BUCKET_INFO_INIT;
    const sill_status status = sill_table_find_bucket(
        contents->accumulators, first_time(contents, following), &bucket, error);
    TRY(status);
    if (status == SILL_OK) {
        *end = time_max(following, grid_first_end_after(grid, bucket.time_first));
    }
    return SILL_OK;
}

static sill_status purge_all(sill_table *table, sill_error *error)
{
    TRY(sill_table_purge(table, INT64_MAX, error));
    /* No horizon is past INT64_MAX itself. */
    const sill_range everything = SILL_RANGE_ALL;
    return sill_table_delete_range(table, &everything, error);
}

sill_status contents_release(const struct contents *contents, int128 first_kept,
                             int128 first_unfired, sill_error *error)
{
    if (first_kept == GRID_NEVER) {
        TRY(purge_all(contents->accumulators, error));
        return purge_all(contents->pane_indexes, error);
    }
    TRY(sill_table_purge(contents->accumulators, first_time(contents, first_kept), error));
    if (contents->grid->lateness > 0) {
        TRY(sill_table_purge(contents->pane_indexes, window_place(first_kept).time, error));
    }
    return sill_table_hint_time(contents->accumulators, first_time(contents, first_unfired), error);
}
