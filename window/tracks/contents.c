#include "window/tracks/contents.h"

#include "window/common/buffers.h"
#include "window/measures/accumulator.h"

static bool discards(const struct tracker *tracker)
{
    return tracker->rules->mode == SILL_MODE_DISCARDING;
}

sill_status contents_collect(struct tracker *tracker, struct track *track,
                             const sill_aggregate *aggregate, sill_buffer *accumulator,
                             sill_error *error)
{
    sill_table *table = tracker->contents;
    const struct window_place place = tracker_place(tracker, track, track->id);
    const sill_address first = window_address(tracker->owner, &place);
    if (track->last_part == track->id) {
        const sill_status status = sill_table_get(table, &first, accumulator, error);
        TRY(status);
        if (status == SILL_NOT_FOUND) {
            return accumulator_create(aggregate, accumulator, error);
        }
        return discards(tracker) ? sill_table_delete(table, &first, error) : SILL_OK;
    }
    sill_scan scan = SILL_SCAN_INIT;
    scan.range = range_of_owner(tracker->owner);
    scan.range.time_first = track->id;
    scan.range.time_last = track->last_part;
    TRY(accumulator_fold(aggregate, table, &scan, &tracker->value, &tracker->rows, accumulator,
                         error));
    TRY(sill_table_delete_range(table, &scan.range, error));
    track->last_part = track->id;
    return discards(tracker) ? SILL_OK
                             : sill_table_put(table, &first, bytes_of(accumulator), error);
}

sill_status contents_delete(struct tracker *tracker, const struct track *track, sill_error *error)
{
    const struct window_place place = tracker_place(tracker, track, track->id);
    const sill_address address = window_address(tracker->owner, &place);
    return discards(tracker) ? SILL_OK : sill_table_delete(tracker->contents, &address, error);
}
