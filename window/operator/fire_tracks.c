/* Firing windows that have tracks: visiting those at the front of a queue, in order.
 *
 * Each step of a visit gives at most one pane and leaves the track saying what is still owed. So a
 * visit may stop when the page is full, and the next call needs nothing but the queue. */
#include "window/operator/panes.h"
#include "window/operator/windows.h"
#include "window/tracks/contents.h"
#include "window/tracks/standing.h"

enum {
    QUEUE_ROWS_MAX = 512,
    QUEUE_BYTES_MAX = 256 << 10,
};

struct visit {
    sill_windows *windows;
    enum cause cause;
    sill_pane_page *page;
    uint32_t panes_max;
    struct track stored;
    struct track track;
    bool has_expired;
};

static sill_pane pane_of_track(const struct visit *visit)
{
    const struct owner owner = visit->windows->tracker.owner;
    return (sill_pane){.key = owner.key,
                       .start = visit->track.window.start,
                       .end = visit->track.window.end,
                       .session = visit->track.id,
                       .group = owner.group};
}

static sill_status retract(struct visit *visit, sill_error *error)
{
    sill_windows *windows = visit->windows;
    sill_pane pane = pane_of_track(visit);
    pane.flags = SILL_PANE_RETRACTION;
    sill_bytes accumulator;
    TRY(standing_read(&windows->tracker, &visit->track, &pane, &accumulator, error));
    TRY(panes_append(visit->page, pane, &windows->aggregate, accumulator, error));
    return standing_remove(&windows->tracker, &visit->track, error);
}

static sill_status emit(struct visit *visit, sill_error *error)
{
    sill_windows *windows = visit->windows;
    struct track *track = &visit->track;
    sill_pane pane = pane_of_track(visit);
    pane.index = track->pane_count++;
    pane.timing = track->is_early ? SILL_TIMING_EARLY : SILL_TIMING_LATE;
    if (track->is_early && visit->cause == CAUSE_WATERMARK) {
        pane.timing = SILL_TIMING_ON_TIME;
        track->is_early = false;
    }
    track->waiting = 0;

    TRY(contents_collect(&windows->tracker, track, &windows->aggregate, &windows->scratch, error));
    const sill_bytes accumulator = bytes_of(&windows->scratch);
    if (windows->rules.mode == SILL_MODE_RETRACTING) {
        TRY(standing_add(&windows->tracker, track, &pane, accumulator, error));
    }
    return panes_append(visit->page, pane, &windows->aggregate, accumulator, error);
}

static sill_status expire(struct visit *visit, sill_error *error)
{
    struct tracker *tracker = &visit->windows->tracker;
    visit->has_expired = true;
    if ((tracker->rules->flags & SILL_SESSIONS_NOTICES) != 0) {
        sill_pane notice = pane_of_track(visit);
        notice.flags = SILL_PANE_EXPIRED;
        TRY(panes_append_notice(visit->page, notice, error));
    }
    if (visit->windows->progress->watermark == SILL_TIME_END) {
        return tracker_dequeue(tracker, &visit->stored, error); /* The rest goes with the tables. */
    }
    if (visit->track.standing > 0) {
        TRY(standing_remove(tracker, &visit->track, error));
    }
    TRY(contents_delete(tracker, &visit->track, error));
    return tracker_remove(tracker, &visit->stored, error);
}

static sill_status step(struct visit *visit, sill_error *error)
{
    const struct track *track = &visit->track;
    if (!track->is_early && track->waiting == 0) {
        return expire(visit, error);
    }
    return track->standing > 0 ? retract(visit, error) : emit(visit, error);
}

static bool has_room(const struct visit *visit)
{
    return panes_have_room(visit->page, visit->panes_max);
}

static sill_status visit_row(struct visit *visit, const sill_row *row, sill_error *error)
{
    struct tracker *tracker = &visit->windows->tracker;
    struct track *track = &visit->track;
    TRY(tracker_load_queued(tracker, visit->cause, row, track, error));
    visit->stored = *track;
    visit->has_expired = false;
    while (track_due(track, tracker->rules, visit->cause) <= row->address.time && has_room(visit)) {
        TRY(step(visit, error));
        if (visit->has_expired) {
            return SILL_OK;
        }
    }
    if (visit->cause == CAUSE_WATERMARK) {
        track->wake = (int64_t)track_due(track, tracker->rules, CAUSE_WATERMARK);
    }
    return tracker_save(tracker, &visit->stored, track, error);
}

/* Rows that are read but not visited are wasted, so read about twice what was last visited. */
static uint32_t rows_to_read(const sill_windows *windows)
{
    const size_t fitting = QUEUE_BYTES_MAX / ((size_t)windows->progress->schedule.key_size_max + 1);
    return (uint32_t)size_clamp(size_min(2 * windows->rows_visited + 2, fitting), 1,
                                QUEUE_ROWS_MAX);
}

static sill_status visit_front_of_queue(struct visit *visit, sill_error *error)
{
    sill_windows *windows = visit->windows;
    const sill_page *front = &windows->rows;
    const uint32_t rows_max = rows_to_read(windows);
    TRY(sill_table_earliest(windows->tracker.queues[visit->cause], windows->tracker.groups,
                            INT64_MAX, rows_max, &windows->rows, error));

    /* A visit lowers this if it queues its track again, perhaps ahead of the rows that are left. */
    int128 *next = &windows->progress->schedule.next[visit->cause];
    *next = GRID_NEVER;
    const int64_t reach = progress_reach(windows->progress, visit->cause);
    size_t visited = 0;
    for (; visited < front->count && has_room(visit); visited++) {
        const sill_row *row = &front->rows[visited];
        if (row->address.time > reach || row->address.time >= *next) {
            break;
        }
        TRY(visit_row(visit, row, error));
    }
    if (visited < front->count || front->count == rows_max) {
        *next = time_min(*next, front->rows[size_min(visited, front->count - 1)].address.time);
    }
    windows->rows_visited = visited;
    return SILL_OK;
}

static sill_status announce_merge(struct progress *progress, sill_pane_page *page,
                                  sill_error *error)
{
    const struct merge_notice merge = progress->schedule.merge;
    progress->schedule.merge = (struct merge_notice){0};
    const struct owner owner = progress_owner(progress);
    const sill_pane notice = {.key = owner.key,
                              .start = merge.window.start,
                              .end = merge.window.end,
                              .session = merge.id,
                              .merged_into = merge.into,
                              .group = owner.group,
                              .flags = SILL_PANE_MERGED};
    return panes_append_notice(page, notice, error);
}

sill_status lane_fire_tracks(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                             sill_error *error)
{
    struct progress *progress = windows->progress;
    if (progress->schedule.merge.is_due) {
        TRY(announce_merge(progress, page, error));
    }
    struct visit visit = {.windows = windows, .page = page, .panes_max = panes_max};
    while (has_room(&visit) && (visit.cause = progress_due_cause(progress)) != CAUSES) {
        TRY(visit_front_of_queue(&visit, error));
    }
    return SILL_OK;
}
