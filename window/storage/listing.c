/* Which windows a storage has, found by seeking past the keys of each. */
#include "window/common/ordered.h"
#include "window/storage/storage.h"

/* The first slot in the table's order, which in a bucket goes by group before it goes by window. */
static sill_status first_slot(sill_storage *storage, const sill_range *range, sill_slot *slot,
                              sill_error *error)
{
    const bool for_sessions = storage->values != NULL; /* Their ids are decoded too. */
    const sill_scan scan = {sizeof scan, for_sessions ? 0 : SILL_SCAN_ADDRESSES_ONLY, 1, 0, *range};
    TRY(sill_table_scan(storage->slots, &scan, NULL, &storage->rows, error));
    if (storage->rows.count == 0) {
        return SILL_NOT_FOUND;
    }
    sill_stored stored;
    TRY(storage_decode(storage, &storage->rows.rows[0], &stored, error));
    *slot = stored.slot;
    return SILL_OK;
}

static sill_status earliest_window(sill_storage *storage, sill_range range, sill_window *earliest,
                                   sill_error *error)
{
    sill_status answer = SILL_NOT_FOUND;
    while (range.group_first < storage->claim.owned.end) {
        sill_slot slot;
        const sill_status status = first_slot(storage, &range, &slot, error);
        if (status != SILL_OK) {
            return status < 0 ? status : answer;
        }
        if (answer != SILL_OK || slot.window.end < earliest->end ||
            slot.window.start < earliest->start) {
            *earliest = slot.window;
        }
        answer = SILL_OK;
        range.group_first = slot.group + 1;
        range.time_last = slot.window.end - 1;
    }
    return answer;
}

static sill_status window_after(sill_storage *storage, const sill_window *after, sill_window *next,
                                sill_error *error)
{
    sill_range later_ends = SILL_RANGE_ALL;
    if (after != NULL) {
        uint8_t next_start[ORDERED_SIZE];
        ordered_store(next_start, after->start + 1);
        sill_range later_starts = SILL_RANGE_ALL;
        later_starts.time_first = later_starts.time_last = after->end - 1;
        later_starts.key.from = (sill_bytes){next_start, sizeof next_start};
        later_ends.time_first = after->end;
        const sill_status status = earliest_window(storage, later_starts, next, error);
        if (status != SILL_NOT_FOUND) {
            return status;
        }
    }
    return earliest_window(storage, later_ends, next, error);
}

sill_status sill_storage_next_window(sill_storage *storage, const sill_window *after,
                                     sill_window *next, sill_error *error)
{
    REQUIRE_ARGUMENT(storage, error);
    REQUIRE_ARGUMENT(next, error);
    TRY(after != NULL ? storage_check_window(*after, error) : SILL_OK);
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, window_after(storage, after, next, error));
}

sill_status sill_storage_count_windows(sill_storage *storage, uint64_t *count, sill_error *error)
{
    REQUIRE_ARGUMENT(count, error);
    *count = 0;
    REQUIRE_ARGUMENT(storage, error);
    TRY(claim_enter(&storage->claim, error));
    sill_window window = {0};
    sill_status status;
    while ((status = window_after(storage, *count > 0 ? &window : NULL, &window, error)) ==
           SILL_OK) {
        ++*count;
    }
    return storage_leave(storage, status < 0 ? status : SILL_OK);
}

static sill_status contains_window(sill_storage *storage, sill_window window, sill_error *error)
{
    sill_range range;
    TRY(storage_range(storage, window, (sill_span)SILL_SPAN_ALL, &range, error));
    sill_slot slot;
    return first_slot(storage, &range, &slot, error);
}

sill_status sill_storage_contains_window(sill_storage *storage, sill_window window,
                                         sill_error *error)
{
    REQUIRE_ARGUMENT(storage, error);
    TRY(storage_check_window(window, error));
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, contains_window(storage, window, error));
}
