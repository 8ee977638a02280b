/* Where tracks (window/tracks/track.h) lie in the store, and the queues in which they wait to fire.
 *
 *     NAME/tracks    by key and window; for sessions, a session index
 *     NAME/contents  their accumulators (window/tracks/contents.h)
 *     NAME/emitted   the panes that may yet be retracted (window/tracks/standing.h)
 *     NAME/ready, NAME/ends, NAME/alarms
 *                    a queue for each cause: an empty entry at the time when a track is due
 *
 * A track has one entry in the watermark's queue, and at most one in each of the others. The tables
 * are untimed, since sessions have no fixed place in time: a window is deleted as it expires. */
#ifndef WINDOW_TRACKS_TRACKER_H
#define WINDOW_TRACKS_TRACKER_H

#include "window/common/session_index.h"
#include "window/time/place.h"
#include "window/time/progress.h"
#include "window/tracks/track.h"

struct tracker {
    const struct rules *rules;
    struct schedule *schedule; /* These two are of the lane that is being worked on. */
    sill_groups groups;
    sill_table *tracks;
    sill_table *contents;
    sill_table *emitted;
    sill_table *queues[CAUSES];

    struct owner owner;
    struct session_index sessions;
    sill_buffer value;
    sill_page rows;
};

sill_status tracker_open(struct tracker *tracker, sill_store *store, const char *name,
                         const sill_aggregate *aggregate, sill_error *error);
/* Returns once the store has let go of the aggregate. */
void tracker_close(struct tracker *tracker);
/* Empties the tables at a stroke, along with the traces of all that was deleted from them. */
sill_status tracker_clear(struct tracker *tracker, sill_error *error);

/* Where something of the track is kept: for a session at `time`, else under its window's bounds. */
struct window_place tracker_place(const struct tracker *tracker, const struct track *track,
                                  int64_t time);

/* Picks the key that all further work is about, and borrows its bytes for that. */
sill_status tracker_select(struct tracker *tracker, struct owner owner, sill_error *error);
/* Reads the track of a window that is no session. If there is none it gives a new one, and
 * SILL_NOT_FOUND. */
sill_status tracker_load(struct tracker *tracker, sill_window window, struct track *track,
                         sill_error *error);
/* Selects the key of a queue's row, and reads the track that the row stands for. */
sill_status tracker_load_queued(struct tracker *tracker, enum cause cause, const sill_row *row,
                                struct track *track, sill_error *error);
sill_status track_of_session(const struct session *session, struct track *track, sill_error *error);

/* Replaces the stored track `before`, or NULL, by `track`, and moves its entries in the queues. */
sill_status tracker_save(struct tracker *tracker, const struct track *before, struct track *track,
                         sill_error *error);
/* Deletes a stored track's entries in the queues. */
sill_status tracker_dequeue(struct tracker *tracker, const struct track *track, sill_error *error);
/* Deletes the track as well. */
sill_status tracker_remove(struct tracker *tracker, const struct track *track, sill_error *error);

#endif
