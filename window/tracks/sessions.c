#include "window/tracks/sessions.h"

sill_status sessions_find(struct tracker *tracker, const sill_event *event,
                          struct neighbours *neighbours, sill_error *error)
{
    const int128 start = event->time;
    const int128 end = start + tracker->rules->gap;
    neighbours->own = (sill_window){event->time, time_clamp(end)};
    const int overlap = (tracker->rules->flags & SILL_SESSIONS_MERGE_TOUCHING) != 0 ? 0 : 1;
    TRY(tracker_select(tracker, owner_of_event(event), error));
    return session_index_find(&tracker->sessions, time_clamp(start + overlap),
                              time_clamp(end - overlap), neighbours->latest_first, 2,
                              &neighbours->count, error);
}

bool sessions_come_too_late(const struct rules *rules, const struct neighbours *neighbours,
                            int64_t watermark)
{
    /* Before the end of the input no stored session has expired, so neither has one that it is
     * merged into. After it they stay until every lane has ended. */
    const bool saved_by_merging = neighbours->count > 0 && watermark < SILL_TIME_END &&
                                  (rules->flags & SILL_SESSIONS_LATE_BEFORE_MERGE) == 0;
    return !saved_by_merging && watermark >= rules_expiry(rules, neighbours->own.end);
}

/* Other bounds make another window, whose panes count from 0. */
static void widen(struct track *session, sill_window window)
{
    if (window.start < session->window.start) {
        session->window.start = window.start;
        session->pane_count = 0;
    }
    if (window.end > session->window.end) {
        session->window.end = window.end;
        session->pane_count = 0;
    }
}

static sill_status absorb(struct tracker *tracker, struct track *session,
                          const struct session *later, struct progress *progress, sill_error *error)
{
    struct track absorbed;
    TRY(track_of_session(later, &absorbed, error));
    track_absorb(session, &absorbed);
    widen(session, absorbed.window);
    if ((tracker->rules->flags & SILL_SESSIONS_NOTICES) != 0) {
        progress->schedule.merge = (struct merge_notice){
            .is_due = true, .window = absorbed.window, .id = absorbed.id, .into = session->id};
        TRY(progress_note_owner(progress, tracker->owner, error));
    }
    return tracker_remove(tracker, &absorbed, error);
}

sill_status sessions_join(struct tracker *tracker, const struct neighbours *neighbours,
                          struct progress *progress, struct track *session, sill_error *error)
{
    const sill_window own = neighbours->own;
    struct track earliest = {.window = own, .id = own.start, .last_part = own.start};
    if (neighbours->count > 0) {
        TRY(track_of_session(&neighbours->latest_first[neighbours->count - 1], &earliest, error));
    }
    *session = earliest;
    widen(session, own);
    if (neighbours->count == 2) {
        TRY(absorb(tracker, session, &neighbours->latest_first[0], progress, error));
    }
    track_count_event(session, tracker->rules, progress->watermark, progress->clock);
    return tracker_save(tracker, neighbours->count > 0 ? &earliest : NULL, session, error);
}
