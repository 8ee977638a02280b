/* Putting an event in its session: finding the sessions that it reaches, and merging them. */
#ifndef WINDOW_TRACKS_SESSIONS_H
#define WINDOW_TRACKS_SESSIONS_H

#include "window/tracks/tracker.h"

/* Every session is at least a gap long, so no event reaches more than two. */
struct neighbours {
    sill_window own; /* [time, time + gap) */
    size_t count;
    struct session latest_first[2];
};

/* Selects the event's key. */
sill_status sessions_find(struct tracker *tracker, const sill_event *event,
                          struct neighbours *neighbours, sill_error *error);

bool sessions_come_too_late(const struct rules *rules, const struct neighbours *neighbours,
                            int64_t watermark);

/* Makes one stored session of the event and its neighbours, counts the event, and gives it. */
sill_status sessions_join(struct tracker *tracker, const struct neighbours *neighbours,
                          struct progress *progress, struct track *session, sill_error *error);

#endif
