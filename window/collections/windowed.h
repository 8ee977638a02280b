/* The handle of windowed storage, and its tables.
 *
 *     NAME/slots     time-major. A slot lies at its window's last time, and its key is the window's
 *                    start (ordered.h) followed by the host's key. It holds the
 *                    value, or a session's id as a little-endian i64
 *     NAME/index     for sessions: their bounds and ids by key (window/tracks/session_index.h)
 *     NAME/values    for sessions: their values, at the host's key and with the id as the time
 *     NAME/settings  the options, as metadata
 *
 * No table lists the windows: they are found by seeking, so that a put need not read. */
#ifndef WINDOW_COLLECTIONS_WINDOWED_H
#define WINDOW_COLLECTIONS_WINDOWED_H

#include <pthread.h>

#include "sill/storage.h"
#include "window/tracks/session_index.h"

struct sill_storage {
    sill_groups owned;
    sill_table *slots;
    sill_table *values; /* NULL unless it is for sessions. */

    pthread_mutex_t lock; /* For all that follows. */
    struct session_index index;
    sill_buffer keys[2]; /* Of a slot, or of the two ends of a range. */
    sill_buffer found;
    sill_buffer bookmark;
    sill_page rows;
};

void windowed_enter(sill_storage *storage);
sill_status windowed_leave(sill_storage *storage, sill_status status);

sill_status windowed_check_window(sill_window window, sill_error *error);
sill_status windowed_check_slot(const sill_storage *storage, const sill_slot *slot,
                                sill_error *error);

/* These write NAME/slots alone. */
sill_status windowed_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                         sill_error *error);
sill_status windowed_delete(sill_storage *storage, const sill_slot *slot, sill_error *error);

/* The slots of one window whose keys are in `span`. The range borrows from `keys`. */
sill_status windowed_range(sill_storage *storage, sill_window window, sill_span span,
                           sill_range *range, sill_error *error);

/* The slot of a row of NAME/slots, and its value or else its session's id. It borrows from `row`.
 */
sill_status windowed_decode(const sill_storage *storage, const sill_row *row, sill_stored *stored,
                            sill_error *error);

#endif
