/* The handle of windowed storage, and its tables.
 *
 *     NAME/slots     time-major. A slot lies at its window's last time, and its key is the window's
 *                    start (ordered.h) followed by the host's key. It holds the
 *                    value, or a session's id as a little-endian i64
 *     NAME/index     for sessions: their bounds and ids by key (window/common/session_index.h)
 *     NAME/values    for sessions: their values, at the host's key and with the id as the time
 *     NAME/settings  the options, as metadata
 *
 * No table lists the windows: they are found by seeking, so that a put need not read. */
#ifndef WINDOW_STORAGE_STORAGE_H
#define WINDOW_STORAGE_STORAGE_H

#include "sill/storage.h"
#include "window/common/claim.h"
#include "window/common/session_index.h"

struct sill_storage {
    struct claim claim;
    sill_table *slots;
    sill_table *values; /* NULL unless it is for sessions. */

    /* Under the claim's lock. */
    struct session_index index;
    sill_buffer keys[2]; /* Of a slot, or of the two ends of a range. */
    sill_buffer found;
    sill_buffer bookmark;
    sill_page rows;
};

/* Ends a call that claim_enter() began. */
sill_status storage_leave(sill_storage *storage, sill_status status);

sill_status storage_check_window(sill_window window, sill_error *error);
sill_status storage_check_slot(const sill_storage *storage, const sill_slot *slot,
                               sill_error *error);

/* These write NAME/slots alone. */
sill_status storage_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                        sill_error *error);
sill_status storage_delete(sill_storage *storage, const sill_slot *slot, sill_error *error);

/* The slots of one window whose keys are in `span`. The range borrows from `keys`. */
sill_status storage_range(sill_storage *storage, sill_window window, sill_span span,
                          sill_range *range, sill_error *error);

/* The slot of a row of NAME/slots, and its value or else its session's id. It borrows from `row`.
 */
sill_status storage_decode(const sill_storage *storage, const sill_row *row, sill_stored *stored,
                           sill_error *error);

#endif
