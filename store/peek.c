/* Showing rows to a callback where they lie, with long values cut short. Cursors that cut must
 * never serve another read, so the store's reader is emptied before and after. */
#include "base/options.h"
#include "store/walk.h"

struct peeking {
    struct walk walk;
    sill_peeker peeker;
    void *context;
    bool goes_on;
};

static void show_record(struct peeking *peeking, const struct record *record, sill_row *row)
{
    struct reader items = reader_of(record->data);
    row->address = record->address;
    for (uint32_t left = record->count; left > 0 && peeking->goes_on; left--, row->item++) {
        row->value = record_next_item(record, &items);
        uint64_t size = row->value.size;
        if (size >= SILL_PEEK_SIZE_MAX) {
            size += merger_reading(peeking->walk.merger)->cut_bytes;
            row->value.size = SILL_PEEK_SIZE_MAX;
        }
        peeking->goes_on = peeking->peeker(peeking->context, row, size);
    }
}

static sill_status show_entry(struct peeking *peeking, sill_error *error)
{
    struct merger *merger = peeking->walk.merger;
    const struct record *record = NULL;
    sill_row row = {0};
    TRY(merger_first_record(merger, &record, error));
    show_record(peeking, record, &row);
    while (peeking->goes_on && !merger_is_at_last_record(merger)) {
        TRY(merger_next_record(merger, &record, error));
        show_record(peeking, record, &row);
    }
    return SILL_OK;
}

static sill_status show_buckets(struct peeking *peeking, size_t first, size_t count,
                                sill_error *error)
{
    struct walk *walk = &peeking->walk;
    TRY(walk_start(walk, first, count, NULL, error));
    while (walk_is_valid(walk) && peeking->goes_on) {
        TRY(show_entry(peeking, error));
        TRY(peeking->goes_on ? walk_next(walk, error) : SILL_OK);
    }
    store_reader_trim(&walk->table->store->reader, 0, NULL);
    return SILL_OK;
}

static sill_status show_table(struct peeking *peeking, sill_table *table, const sill_range *range,
                              bool across, sill_error *error)
{
    const struct contents *contents = &table->contents;
    TRY(walk_init(&peeking->walk, table, range, false, error));
    size_t first = contents_bucket_index(contents, peeking->walk.range.low.time);
    size_t end = 0;
    PARTITION_POINT(end, contents->bucket_count,
                    contents->buckets[end]->times.first <= range->time_last);
    while (first < end && peeking->goes_on) {
        const size_t count = across ? end - first : 1;
        TRY(show_buckets(peeking, first, count, error));
        first += count;
    }
    return SILL_OK;
}

sill_status sill_table_peek(sill_table *table, const sill_range *range, uint32_t flags,
                            sill_peeker peeker, void *context, sill_error *error)
{
    REQUIRE_ARGUMENT(range, error);
    REQUIRE_ARGUMENT(peeker, error);
    TRY(options_check_flags(flags, SILL_SCAN_ACROSS_BUCKETS, "sill_table_peek", error));
    TRY(range_check(range, error));
    TRY(table_lock_for_reading(table, error));
    sill_store *store = table->store;
    struct read_budget *budget = &store->reader.budget;
    store_reader_clear(&store->reader);
    struct stretch_queue *stretches = budget->stretches;
    budget->stretches = NULL;
    budget->shares_tables = false; /* Nothing could drop them before the end. */
    budget->cuts_values = true;
    if (store_is_read_only(store)) { /* It has no other use for memory. */
        budget->allowed_bytes = size_max(budget->allowed_bytes, store->pool->limit_bytes / 2);
    }

    struct peeking peeking = {.peeker = peeker, .context = context, .goes_on = true};
    const sill_status status = show_table(&peeking, table, range, flags != 0, error);

    store_reader_clear(&store->reader);
    budget->stretches = stretches;
    budget->shares_tables = true;
    budget->cuts_values = false;
    budget->allowed_bytes = store->pool->reader_bytes_max;
    return table_end_reading(table, status, error);
}
