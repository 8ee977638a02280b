#include "window/operator/late.h"

#include "window/common/damage.h"
#include "window/measures/accumulator.h"
#include "window/operator/panes.h"

/* Returns SILL_NOT_FOUND if the key has had no late event in this window. */
static sill_status read_index(sill_windows *windows, struct owner owner, int128 end,
                              uint64_t *index, sill_error *error)
{
    const struct window_place place = window_place(end);
    const sill_address address = window_address(owner, &place);
    const sill_status status =
        sill_table_get(windows->slices.pane_indexes, &address, &windows->scratch, error);
    TRY(status);
    struct reader reader = reader_of(bytes_of(&windows->scratch));
    *index = status == SILL_OK ? read_varint(&reader) : 0;
    return reader.failed ? state_is_damaged("the index of a pane", error) : status;
}

static sill_status count_pane(sill_windows *windows, struct owner owner, int128 end,
                              sill_error *error)
{
    uint64_t index;
    const sill_status status = read_index(windows, owner, end, &index, error);
    TRY(status);
    if (status == SILL_OK) {
        index++;
    } else {
        bool fired_on_time;
        TRY(slices_has_key(&windows->slices, end, owner, &windows->rows, &fired_on_time, error));
        index = fired_on_time ? 1 : 0;
    }
    const struct window_place place = window_place(end);
    const sill_address address = window_address(owner, &place);
    uint8_t encoded[VARINT_SIZE_MAX];
    const sill_bytes value = {encoded, (size_t)(varint_write(encoded, index) - encoded)};
    return sill_table_put(windows->slices.pane_indexes, &address, value, error);
}

sill_status late_schedule(sill_windows *windows, struct owner owner, struct ends ends,
                          sill_error *error)
{
    for (int128 end = ends.first; end <= ends.last; end += windows->grid.slide) {
        TRY(count_pane(windows, owner, end, error));
    }
    windows->progress->late = ends;
    return progress_note_owner(windows->progress, owner, error);
}

/* Leaves the key's accumulator for the whole window in `scratch`. */
static sill_status fold_key(sill_windows *windows, struct owner owner, int128 end,
                            sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.range = range_of_owner(owner);
    struct window_place place;
    TRY(slices_aim(&windows->slices, end, &scan, &place, &windows->rows, error));
    sill_buffer *bookmark =
        &windows->progress->bookmark; /* Idle: late panes come before any scan. */
    return accumulator_fold(&windows->aggregate, windows->slices.accumulators, &scan, bookmark,
                            &windows->rows, &windows->scratch, error);
}

sill_status late_fire(sill_windows *windows, sill_pane_page *page, sill_error *error)
{
    struct progress *progress = windows->progress;
    const struct owner owner = progress_owner(progress);
    const int128 end = progress->late.first;
    progress->late.first += windows->grid.slide;

    sill_pane pane = pane_of(&windows->grid, end, owner);
    pane.timing = SILL_TIMING_LATE;
    TRY(read_index(windows, owner, end, &pane.index, error));
    TRY(fold_key(windows, owner, end, error));
    return panes_append(page, pane, &windows->aggregate, bytes_of(&windows->scratch), error);
}
