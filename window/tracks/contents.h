/* The accumulator of a track, which for a session may be in several parts.
 *
 * A new session keeps its accumulator at the time of its first event, and there it stays. A key's
 * sessions do not overlap, so a session's parts are all the entries from its id to its last part:
 * merging two sessions moves nothing. Events go to the last part, and firing makes the parts one.
 */
#ifndef WINDOW_TRACKS_CONTENTS_H
#define WINDOW_TRACKS_CONTENTS_H

#include "window/tracks/tracker.h"

/* Folds the parts into `accumulator`, and leaves one part, or in discarding mode none. */
sill_status contents_collect(struct tracker *tracker, struct track *track,
                             const sill_aggregate *aggregate, sill_buffer *accumulator,
                             sill_error *error);

/* Deletes what the last contents_collect() has left. */
sill_status contents_delete(struct tracker *tracker, const struct track *track, sill_error *error);

#endif
