/* A standing pane, little-endian:
 *
 *      0  i64  end
 *      8  i64  session
 *     16  u64  index
 *     24  u8   timing
 *     25  ...  the accumulator that gave its result */
#include "window/tracks/standing.h"

#include "window/common/buffers.h"
#include "window/common/damage.h"

enum {
    HEADER_SIZE = 25
};

sill_status standing_add(struct tracker *tracker, struct track *track, const sill_pane *pane,
                         sill_bytes accumulator, sill_error *error)
{
    uint8_t header[HEADER_SIZE];
    store_le64(header, (uint64_t)pane->end);
    store_le64(header + 8, (uint64_t)pane->session);
    store_le64(header + 16, pane->index);
    header[24] = (uint8_t)pane->timing;
    TRY(assign_bytes(&tracker->value, (sill_bytes){header, sizeof header}, error));
    TRY(append_bytes(&tracker->value, accumulator, error));

    track->standing = 1;
    track->standing_start = pane->start;
    const struct window_place place = tracker_place(tracker, track, track->standing_start);
    const sill_address address = window_address(tracker->owner, &place);
    return sill_table_put(tracker->emitted, &address, bytes_of(&tracker->value), error);
}

sill_status standing_read(struct tracker *tracker, const struct track *track, sill_pane *pane,
                          sill_bytes *accumulator, sill_error *error)
{
    const struct window_place place = tracker_place(tracker, track, track->standing_start);
    const sill_address address = window_address(tracker->owner, &place);
    TRY(sill_table_get(tracker->emitted, &address, &tracker->value, error));
    if (tracker->value.size < HEADER_SIZE) {
        return state_is_damaged("a pane to retract", error);
    }
    const uint8_t *header = tracker->value.data;
    pane->start = track->standing_start;
    pane->end = (int64_t)load_le64(header);
    pane->session = (int64_t)load_le64(header + 8);
    pane->index = load_le64(header + 16);
    pane->timing = header[24];
    *accumulator = (sill_bytes){header + HEADER_SIZE, tracker->value.size - HEADER_SIZE};
    return SILL_OK;
}

sill_status standing_remove(struct tracker *tracker, struct track *track, sill_error *error)
{
    const struct window_place place = tracker_place(tracker, track, track->standing_start);
    const sill_address address = window_address(tracker->owner, &place);
    TRY(sill_table_delete(tracker->emitted, &address, error));
    if (--track->standing == 0) {
        return SILL_OK;
    }
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_ADDRESSES_ONLY;
    scan.rows_max = 1;
    scan.range = range_of_owner(tracker->owner);
    scan.range.time_first = track->standing_start;
    TRY(sill_table_scan(tracker->emitted, &scan, NULL, &tracker->rows, error));
    if (tracker->rows.count == 0) {
        return state_is_damaged("a pane to retract", error);
    }
    track->standing_start = tracker->rows.rows[0].address.time;
    return SILL_OK;
}
