/* The calls of windowed storage that fill a page. */
#include "base/options.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"
#include "window/storage/sessions.h"

static void empty_page(sill_stored_page *page)
{
    *page = (sill_stored_page){.row_memory = page->row_memory, .byte_memory = page->byte_memory};
    page->row_memory.size = page->byte_memory.size = 0;
}

void sill_stored_page_free(sill_stored_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->row_memory);
        sill_buffer_free(&page->byte_memory);
        empty_page(page);
    }
}

static sill_status add_row(sill_storage *storage, sill_stored stored, size_t rows_max,
                           sill_stored_page *page, sill_error *error)
{
    if (storage->values != NULL) {
        TRY(session_slot_fetch(storage, &stored, error));
    }
    TRY(append_bytes(&page->byte_memory, stored.slot.key, error));
    TRY(append_bytes(&page->byte_memory, stored.value, error));
    TRY(append_bytes(&page->row_memory, (sill_bytes){&stored, sizeof stored}, error));
    page->more = ++page->count == rows_max || page->byte_memory.size >= PAGE_BYTES_MAX;
    return SILL_OK;
}

/* Points the rows at their copied bytes, which have now stopped moving. */
static sill_status end_page(sill_stored_page *page, sill_status status)
{
    if (status < 0) {
        empty_page(page);
        return status;
    }
    sill_stored *rows = page->row_memory.data;
    struct reader bytes = reader_of(bytes_of(&page->byte_memory));
    for (size_t i = 0; i < page->count; i++) {
        rows[i].slot.key = read_bytes(&bytes, rows[i].slot.key.size);
        rows[i].value = read_bytes(&bytes, rows[i].value.size);
    }
    page->rows = rows;
    return SILL_OK;
}

static sill_status read_slots(sill_storage *storage, sill_scan scan, sill_stored_page *page,
                              sill_error *error)
{
    const size_t rows_max = scan.rows_max;
    const sill_page *rows = &storage->rows;
    /* A scan cannot see how large the values of sessions are, so they come one at a time. */
    const bool one_by_one = storage->values != NULL;
    scan.rows_max = one_by_one ? 1 : scan.rows_max;
    do {
        TRY(sill_table_scan(storage->slots, &scan, &storage->bookmark, &storage->rows, error));
        for (size_t i = 0; i < rows->count; i++) {
            sill_stored stored;
            TRY(storage_decode(storage, &rows->rows[i], &stored, error));
            TRY(add_row(storage, stored, rows_max, page, error));
        }
    } while (one_by_one && rows->more != 0 && page->more == 0);
    page->more = rows->more;
    return SILL_OK;
}

static sill_status read_page(sill_storage *storage, const sill_window *window, sill_span keys,
                             uint32_t rows_max, sill_buffer *bookmark, sill_stored_page *page,
                             sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = rows_max > 0 ? rows_max : PAGE_ITEMS_DEFAULT;
    scan.bytes_max = PAGE_BYTES_MAX;
    if (window != NULL) {
        TRY(storage_range(storage, *window, keys, &scan.range, error));
    }
    /* On a copy, so that a failure leaves the caller's bookmark as it was. */
    const sill_bytes place = bookmark != NULL ? bytes_of(bookmark) : (sill_bytes){NULL, 0};
    TRY(CHECK_BYTES(place, "a bookmark", SILL_KEY_SIZE_MAX, error));
    TRY(assign_bytes(&storage->bookmark, place, error));
    TRY(read_slots(storage, scan, page, error));
    if (bookmark == NULL) {
        return SILL_OK;
    }
    TRY(sill_buffer_reserve(bookmark, storage->bookmark.size, error));
    return assign_bytes(bookmark, bytes_of(&storage->bookmark), error);
}

sill_status sill_storage_read(sill_storage *storage, const sill_window *window,
                              const sill_span *keys, uint32_t rows_max, sill_buffer *bookmark,
                              sill_stored_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    empty_page(page);
    REQUIRE_ARGUMENT(storage, error);
    sill_span span = SILL_SPAN_ALL;
    if (keys != NULL) {
        REQUIRE_ARGUMENT(window, error);
        TRY(check_key_span(keys, error));
        span = *keys;
    }
    TRY(window != NULL ? storage_check_window(*window, error) : SILL_OK);
    TRY(claim_enter(&storage->claim, error));
    const sill_status status = read_page(storage, window, span, rows_max, bookmark, page, error);
    return end_page(page, storage_leave(storage, status));
}

static sill_status find_sessions(sill_storage *storage, sill_slot near, sill_stored_page *page,
                                 sill_error *error)
{
    sill_stored found;
    sill_status status = SILL_OK;
    while (page->more == 0 &&
           (status = session_slot_find(storage, &near, &found, error)) == SILL_OK) {
        TRY(add_row(storage, found, PAGE_ITEMS_DEFAULT, page, error));
        near.window.end = found.slot.window.start;
    }
    page->more &= near.window.start < near.window.end;
    return status;
}

sill_status sill_storage_find_sessions(sill_storage *storage, const sill_slot *near,
                                       sill_stored_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    empty_page(page);
    TRY(storage_check_slot(storage, near, error));
    TRY(session_slots_require(storage, error));
    TRY(claim_enter(&storage->claim, error));
    return end_page(page, storage_leave(storage, find_sessions(storage, *near, page, error)));
}
