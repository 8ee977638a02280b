#include "window/tracks/tracker.h"

#include "window/common/buffers.h"
#include "window/common/damage.h"
#include "window/common/parts.h"

_Static_assert((int)TRACK_NOTE_SIZE_MAX <= (int)SESSION_NOTE_SIZE_MAX, "a session holds a track");

sill_status tracker_open(struct tracker *tracker, sill_store *store, const char *name,
                         const sill_aggregate *aggregate, sill_error *error)
{
    static const char *const queue_names[CAUSES] = {"ready", "ends", "alarms"};
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    TRY(open_part(store, name, "tracks", &options, &tracker->tracks, error));
    tracker->sessions.table = tracker->tracks;
    TRY(open_part(store, name, "emitted", &options, &tracker->emitted, error));
    TRY(open_accumulators(store, name, "contents", options, aggregate, &tracker->contents, error));
    options.flags = SILL_TABLE_TIME_MAJOR;
    for (size_t i = 0; i < CAUSES; i++) {
        TRY(open_part(store, name, queue_names[i], &options, &tracker->queues[i], error));
    }
    return SILL_OK;
}

void tracker_close(struct tracker *tracker)
{
    if (tracker->contents != NULL) {
        sill_table_release(tracker->contents);
    }
    session_index_free(&tracker->sessions);
    sill_buffer_free(&tracker->value);
    sill_page_free(&tracker->rows);
}

sill_status tracker_clear(struct tracker *tracker, sill_error *error)
{
    const sill_range all = SILL_RANGE_ALL;
    for (size_t i = 0; i < CAUSES; i++) {
        TRY(sill_table_delete_range(tracker->queues[i], &all, error));
    }
    TRY(sill_table_delete_range(tracker->tracks, &all, error));
    TRY(sill_table_delete_range(tracker->emitted, &all, error));
    return sill_table_delete_range(tracker->contents, &all, error);
}

static bool has_sessions(const struct tracker *tracker)
{
    return tracker->rules->kind == SILL_WINDOW_SESSION;
}

struct window_place tracker_place(const struct tracker *tracker, const struct track *track,
                                  int64_t time)
{
    return has_sessions(tracker) ? (struct window_place){.time = time}
                                 : bounds_place(track->window);
}

/* A queue's entry names its window in the field: by start and end, or a session by start alone. */
static size_t queue_field_size(const struct tracker *tracker)
{
    return has_sessions(tracker) ? 8 : 16;
}

/* Where the track's entry is in the queue of `cause`, or GRID_NEVER. `track` may be NULL. */
static int128 queued_at(const struct tracker *tracker, const struct track *track, enum cause cause)
{
    if (track == NULL) {
        return GRID_NEVER;
    }
    return cause == CAUSE_WATERMARK ? track->wake : track_due(track, tracker->rules, cause);
}

static sill_status write_queue(struct tracker *tracker, enum cause cause, sill_op_kind kind,
                               const struct track *track, int128 time, sill_error *error)
{
    if (time == GRID_NEVER) {
        return SILL_OK;
    }
    uint8_t field[16];
    ordered_store(field, track->window.start);
    ordered_store(field + 8, track->window.end);
    sill_op op = {.kind = (uint16_t)kind,
                  .address = {.key = tracker->owner.key,
                              .field = {field, queue_field_size(tracker)},
                              .time = (int64_t)time,
                              .group = tracker->owner.group}};
    return sill_table_apply(tracker->queues[cause], &op, 1, NULL, error);
}

static bool start_together(const struct track *a, const struct track *b)
{
    return a != NULL && b != NULL && a->window.start == b->window.start;
}

/* Either track may be NULL. */
static sill_status requeue(struct tracker *tracker, const struct track *before,
                           const struct track *after, sill_error *error)
{
    int128 *next = tracker->schedule->next;
    for (enum cause cause = 0; cause < CAUSES; cause++) {
        const int128 from = queued_at(tracker, before, cause);
        const int128 to = queued_at(tracker, after, cause);
        next[cause] = time_min(next[cause], to);
        if (from != to || !start_together(before, after)) {
            TRY(write_queue(tracker, cause, SILL_OP_DELETE, before, from, error));
            TRY(write_queue(tracker, cause, SILL_OP_PUT, after, to, error));
        }
    }
    return SILL_OK;
}

sill_status tracker_select(struct tracker *tracker, struct owner owner, sill_error *error)
{
    tracker->owner = owner;
    return has_sessions(tracker) ? session_index_select(&tracker->sessions, owner, error) : SILL_OK;
}

sill_status tracker_load(struct tracker *tracker, sill_window window, struct track *track,
                         sill_error *error)
{
    *track = (struct track){.window = window};
    const struct window_place place = tracker_place(tracker, track, 0);
    const sill_address address = window_address(tracker->owner, &place);
    const sill_status status = sill_table_get(tracker->tracks, &address, &tracker->value, error);
    return status == SILL_OK ? track_read_note(track, bytes_of(&tracker->value), error) : status;
}

sill_status track_of_session(const struct session *session, struct track *track, sill_error *error)
{
    *track = (struct track){.window = {session->start, session->end}, .id = session->id};
    return track_read_note(track, (sill_bytes){session->note, session->note_size}, error);
}

static sill_status load_by_field(struct tracker *tracker, sill_bytes field, struct track *track,
                                 sill_error *error)
{
    if (field.size != queue_field_size(tracker)) {
        return SILL_NOT_FOUND;
    }
    const uint8_t *bounds = field.data;
    if (!has_sessions(tracker)) {
        const sill_window window = {ordered_load(bounds), ordered_load(bounds + 8)};
        return tracker_load(tracker, window, track, error);
    }
    struct session session;
    const sill_status status =
        session_index_get(&tracker->sessions, ordered_load(bounds), &session, error);
    return status == SILL_OK ? track_of_session(&session, track, error) : status;
}

sill_status tracker_load_queued(struct tracker *tracker, enum cause cause, const sill_row *row,
                                struct track *track, sill_error *error)
{
    TRY(tracker_select(tracker, owner_of_row(row), error));
    const sill_status status = load_by_field(tracker, row->address.field, track, error);
    TRY(status);
    if (status == SILL_NOT_FOUND || queued_at(tracker, track, cause) != row->address.time) {
        return state_is_damaged("a queue of windows", error);
    }
    return SILL_OK;
}

static sill_status write_track(struct tracker *tracker, const struct track *before,
                               const struct track *track, sill_error *error)
{
    struct session session = {
        .start = track->window.start, .end = track->window.end, .id = track->id};
    session.note_size = (uint8_t)track_write_note(track, session.note);
    if (!has_sessions(tracker)) {
        const struct window_place place = tracker_place(tracker, track, 0);
        const sill_address address = window_address(tracker->owner, &place);
        const sill_bytes note = {session.note, session.note_size};
        return sill_table_put(tracker->tracks, &address, note, error);
    }
    if (start_together(before, track)) {
        return session_index_update(&tracker->sessions, &session, error);
    }
    if (before != NULL) {
        TRY(session_index_remove(&tracker->sessions, before->window.start, error));
    }
    return session_index_insert(&tracker->sessions, &session, error);
}

sill_status tracker_save(struct tracker *tracker, const struct track *before, struct track *track,
                         sill_error *error)
{
    const int64_t due = (int64_t)track_due(track, tracker->rules, CAUSE_WATERMARK);
    if (!start_together(before, track) || due < track->wake) {
        track->wake = due;
    }
    if (tracker->owner.key.size > tracker->schedule->key_size_max) {
        tracker->schedule->key_size_max = (uint32_t)tracker->owner.key.size;
    }
    if (before == NULL || memcmp(before, track, sizeof *track) != 0) {
        TRY(write_track(tracker, before, track, error));
    }
    return requeue(tracker, before, track, error);
}

sill_status tracker_dequeue(struct tracker *tracker, const struct track *track, sill_error *error)
{
    return requeue(tracker, track, NULL, error);
}

sill_status tracker_remove(struct tracker *tracker, const struct track *track, sill_error *error)
{
    TRY(tracker_dequeue(tracker, track, error));
    if (has_sessions(tracker)) {
        return session_index_remove(&tracker->sessions, track->window.start, error);
    }
    const struct window_place place = tracker_place(tracker, track, 0);
    const sill_address address = window_address(tracker->owner, &place);
    return sill_table_delete(tracker->tracks, &address, error);
}
