/* Reading lists by their addresses. Requests are taken in rounds, as many as make a good number of
 * sightings. */
#include "base/options.h"
#include "store/lookup.h"
#include "store/page.h"

enum {
    ROUND_SIGHTINGS = 128
};

static sill_status begin_round(sill_table *table, sill_error *error)
{
    if (!schema_reads_as_list(table->contents.schema)) {
        return error_set(error, SILL_INVALID, "table \"%s\" holds no lists", table->name);
    }

    table->store->reader.sightings.count = 0;
    return SILL_OK;
}

static sill_status ask(sill_table *table, const sill_address *address, sill_error *error)
{
    TRY(table_check_address(table, address, error));
    return sightings_ask(table, address, error);
}

static inline bool reads_a_run(const struct merger *merger)
{
    for (size_t i = 0; i < merger->count; i++) {
        if (merger->cursors[i]->calls->sleep != NULL) { /* No other cursor has buffers. */
            return true;
        }
    }
    return false;
}

/* Leaves the reader's merger at the list, or returns SILL_NOT_FOUND. */
static inline sill_status open_list(sill_table *table, const sill_address *address, size_t *next,
                                    sill_error *error)
{
    const struct store_reader *reader = &table->store->reader;
    struct bucket *bucket = contents_find_bucket(&table->contents, address->time);
    if (bucket != NULL) {
        lookup_note_probes(table, bucket, 0);
    }
    if (*next == reader->sightings.count || reader->sightings.items[*next].address != address) {
        return lookup_miss(table);
    }
    TRY(sightings_open_entry(table, next, error));
    return reader->merger.valid && !merger_is_deleted(&reader->merger)
               ? lookup_hit(table, reads_a_run(&reader->merger))
               : lookup_miss(table);
}

struct reading {
    sill_table *table;
    sill_list_request *requests;
    size_t count;
    size_t ended; /* The requests before this one have been given all their items. */
    struct page_writer writer;
};

static sill_status read_round(struct reading *reading, sill_error *error)
{
    sill_table *table = reading->table;
    struct store_reader *reader = &table->store->reader;
    TRY(begin_round(table, error));
    size_t end = reading->ended;
    for (; end < reading->count && reader->sightings.count < ROUND_SIGHTINGS; end++) {
        const sill_list_request *request = &reading->requests[end];
        TRY(request->done != 0 ? SILL_OK : ask(table, &request->address, error));
    }
    TRY(sightings_hear(&reader->sightings, error));

    const sill_page *page = reading->writer.page;
    for (size_t next = 0; reading->ended < end; reading->ended++) {
        sill_list_request *request = &reading->requests[reading->ended];
        const sill_status status =
            request->done != 0 ? SILL_NOT_FOUND : open_list(table, &request->address, &next, error);
        TRY(status);
        if (status == SILL_OK) {
            const size_t rows_before = page->count;
            uint64_t record_start = 0;
            TRY(page_add_items(&reading->writer, &reader->merger, request->next_item, &record_start,
                               error));
            request->row_count = (uint32_t)(page->count - rows_before);
            if (page_is_full(&reading->writer)) {
                break;
            }
        }
    }
    return SILL_OK;
}

static void clear_row_counts(const struct reading *reading)
{
    for (size_t i = 0; i < reading->count; i++) {
        reading->requests[i].row_count = 0;
    }
}

static sill_status read_page(struct reading *reading, sill_error *error)
{
    TRY(table_lock_for_reading(reading->table, error));
    sill_status status = SILL_OK;
    do {
        status = read_round(reading, error);
    } while (status == SILL_OK && reading->ended < reading->count &&
             !page_is_full(&reading->writer));
    return table_end_reading(reading->table, status, error);
}

sill_status sill_table_read_lists(sill_table *table, sill_list_request *requests, size_t count,
                                  uint32_t rows_max, sill_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    struct reading reading = {table, requests, count, 0, page_begin(page, rows_max, 0)};
    if (count > 0) {
        REQUIRE_ARGUMENT(requests, error);
    }
    clear_row_counts(&reading);
    const sill_status status = page_end(&reading.writer, read_page(&reading, error));
    if (status != SILL_OK) {
        clear_row_counts(&reading);
        return status;
    }
    for (size_t i = 0; i < size_min(reading.ended + 1, count); i++) {
        requests[i].next_item += requests[i].row_count;
        requests[i].done |= i < reading.ended;
    }
    return SILL_OK;
}

sill_status sill_table_read_list(sill_table *table, const sill_address *address,
                                 uint64_t first_item, uint32_t rows_max, sill_page *page,
                                 sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    (void)page_begin(page, 0, 0); /* It is empty after any failure. */
    REQUIRE_ARGUMENT(address, error);
    sill_list_request request = {.address = *address, .next_item = first_item};
    return sill_table_read_lists(table, &request, 1, rows_max, page, error);
}
