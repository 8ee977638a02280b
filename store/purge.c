#include "store/purge.h"

#include "store/merge_plan.h"
#include "store/range.h"

enum {
    DELETE_BATCH = 128
};

static void remove_buckets(sill_table *table, size_t index, size_t count)
{
    sill_store *store = table->store;
    contents_remove_buckets(store, &table->contents, index, count);
    if (store->released_runs) {
        store_schedule(store); /* Files that they shared may now be mostly dead. */
    }
}

void table_purge(sill_table *table, int64_t horizon)
{
    struct contents *contents = &table->contents;
    if (horizon <= contents->horizon) {
        return;
    }
    contents->horizon = horizon;
    if (horizon >= contents->highest_horizon) {
        contents->highest_horizon = horizon;
        blob_release(table->store->heap, contents->horizons);
        contents->horizons = NULL;
    }
    const size_t count = contents_bucket_index(contents, horizon);
    if (count > 0) {
        remove_buckets(table, 0, count);
        table->store->stats.purged_buckets += count;
    } else if (contents->schema->bucket_span == 0 && contents->bucket_count > 0) {
        merge_plan_note_purge(table);
    }
}

sill_status sill_table_purge(sill_table *table, int64_t horizon, sill_error *error)
{
    TRY(table_lock_for_deleting(table, error));
    table_purge(table, horizon);
    store_unlock(table->store);
    return SILL_OK;
}

sill_status sill_table_hint_time(sill_table *table, int64_t time, sill_error *error)
{
    TRY(table_lock_for_reading(table, error));
    table->contents.time_hint = time;
    store_unlock(table->store);
    return SILL_OK;
}

static sill_status remove_covered_buckets(sill_table *table, const sill_range *given,
                                          sill_error *error)
{
    struct range range;
    TRY(range_init(&range, table, given, false, error));
    if (range.bounded[GROUP] || range.bounded[KEY] || range.bounded[FIELD]) {
        return SILL_OK;
    }
    const struct contents *contents = &table->contents;
    const bool from_start = given->time_first <= contents->horizon;
    size_t first = 0;
    size_t end = 0;
    PARTITION_POINT(first, contents->bucket_count,
                    !from_start && contents->buckets[first]->times.first < given->time_first);
    PARTITION_POINT(end, contents->bucket_count,
                    contents->buckets[end]->times.last <= given->time_last);
    if (first < end) {
        remove_buckets(table, first, end - first);
    }
    return SILL_OK;
}

static sill_status delete_rows(sill_table *table, const sill_page *page, sill_error *error)
{
    sill_op ops[DELETE_BATCH];
    for (size_t i = 0; i < page->count; i++) {
        ops[i] = (sill_op){.address = page->rows[i].address, .kind = SILL_OP_DELETE};
    }
    return page->count > 0 ? sill_table_apply(table, ops, page->count, NULL, error) : SILL_OK;
}

/* Entry by entry, since each was paid for when it was written, whereas a stored range would tax
 * every later read of a host that clears one key's map after another. */
sill_status sill_table_delete_range(sill_table *table, const sill_range *range, sill_error *error)
{
    REQUIRE_ARGUMENT(range, error);
    TRY(range_check(range, error));
    TRY(table_lock_for_writing(table, error));
    sill_status status = remove_covered_buckets(table, range, error);
    store_unlock(table->store);

    const sill_scan scan = {sizeof scan, SILL_SCAN_ADDRESSES_ONLY, DELETE_BATCH, 0, *range};
    sill_buffer bookmark = {0};
    sill_page page = {.more = 1};
    while (status == SILL_OK && page.more != 0) {
        status = sill_table_scan(table, &scan, &bookmark, &page, error);
        status = status == SILL_OK ? delete_rows(table, &page, error) : status;
    }
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return status;
}
