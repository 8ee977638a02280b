/* In retracting mode a pane stands until the next one takes it back. A session has one for each of
 * the sessions that fired and then became part of it. Each is kept at its window's start, so like
 * the parts of an accumulator they need not move when sessions merge. */
#ifndef WINDOW_TRACKS_STANDING_H
#define WINDOW_TRACKS_STANDING_H

#include "window/tracks/tracker.h"

/* Remembers a pane of the track, which must have no other standing. */
sill_status standing_add(struct tracker *tracker, struct track *track, const sill_pane *pane,
                         sill_bytes accumulator, sill_error *error);

/* Gives the track's first standing pane, without its key and result. `accumulator` is good until
 * the tracker's next read. */
sill_status standing_read(struct tracker *tracker, const struct track *track, sill_pane *pane,
                          sill_bytes *accumulator, sill_error *error);
/* Forgets that pane. */
sill_status standing_remove(struct tracker *tracker, struct track *track, sill_error *error);

#endif
