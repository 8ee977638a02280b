/* Taking events: judging each against the watermark, and merging it into its windows. */
#include <inttypes.h>

#include "base/options.h"
#include "window/measures/accumulator.h"
#include "window/operator/late.h"
#include "window/tracks/sessions.h"

enum {
    EVENT_FLAGS = SILL_EVENT_WATERMARK | SILL_EVENT_BUNDLED
};

/* One call's work. */
struct intake {
    sill_windows *windows;
    sill_event *event;
    size_t value_offset; /* Of the event's accumulator in the batch. */
    sill_status refusal;
};

static bool comes_after(sill_window window, sill_window before)
{
    return window.end != before.end ? window.end > before.end : window.start > before.start;
}

static sill_status check_listed_windows(const sill_windows *windows, const sill_event *event,
                                        sill_error *error)
{
    if (windows->rules.kind != SILL_WINDOW_GIVEN) {
        return error_set(error, SILL_INVALID, "an event lists windows without SILL_WINDOW_GIVEN");
    }
    if (event->windows == NULL) {
        return error_set(error, SILL_INVALID, "an event's windows are NULL");
    }
    for (size_t i = 0; i < event->window_count; i++) {
        const sill_window window = event->windows[i];
        /* An end that was cut to INT64_MAX holds that time too. */
        if (event->time < window.start || (event->time >= window.end && window.end < INT64_MAX)) {
            return error_set(error, SILL_INVALID,
                             "an event at %" PRId64 " is not in its window [%" PRId64 ", %" PRId64
                             ")",
                             event->time, window.start, window.end);
        }
        if (i > 0 && !comes_after(window, event->windows[i - 1])) {
            return error_set(error, SILL_INVALID,
                             "an event's windows must differ, and go by end and then by start");
        }
    }
    return SILL_OK;
}

static sill_status check_event(const sill_windows *windows, const sill_event *event,
                               sill_error *error)
{
    if (UNLIKELY(event->key.size > SILL_KEY_SIZE_MAX || event->key.data == NULL)) {
        TRY(CHECK_BYTES(event->key, "an event's key", SILL_KEY_SIZE_MAX, error));
    }
    if (UNLIKELY(event->input.data == NULL && event->input.size > 0)) {
        return error_set(error, SILL_INVALID, "an event's input has NULL data");
    }
    if (UNLIKELY(!groups_hold(windows->lanes.owned, event->group))) {
        return check_group(event->group, windows->lanes.owned, error);
    }
    if (UNLIKELY(event->flags > EVENT_FLAGS)) {
        return error_set(error, SILL_INVALID, "an event has unknown flags");
    }
    return UNLIKELY(event->window_count > 0) ? check_listed_windows(windows, event, error)
                                             : SILL_OK;
}

/* For an event whose windows expire in order. */
static sill_outcome judge(bool has_windows, bool first_is_open, bool last_is_open)
{
    if (!has_windows) {
        return SILL_OUTCOME_NO_WINDOW;
    }
    if (first_is_open) {
        return SILL_OUTCOME_COUNTED;
    }
    return last_is_open ? SILL_OUTCOME_PARTLY_LATE : SILL_OUTCOME_LATE;
}

static sill_status send(sill_windows *windows, sill_error *error)
{
    struct batch *batch = &windows->batch;
    const size_t count = batch_seal(batch);
    if (count == 0) {
        return SILL_OK;
    }
    return windows->rules.needs_tracks
               ? sill_table_apply(windows->tracker.contents, batch->ops, count, NULL, error)
               : slices_merge(&windows->slices, batch->ops, count, error);
}

/* Gives the event its outcome and, if that counts it, puts its accumulator in the batch. Returns
 * SILL_OK only then: for an event that is dropped or refused it returns SILL_EXPIRED. */
ALWAYS_INLINE sill_status admit(struct intake *intake, sill_outcome outcome, sill_error *error)
{
    intake->event->outcome = (uint16_t)outcome;
    if (outcome == SILL_OUTCOME_LATE || outcome == SILL_OUTCOME_NO_WINDOW) {
        return SILL_EXPIRED;
    }
    sill_windows *windows = intake->windows;
    struct batch *batch = &windows->batch;
    if (batch->count == BATCH_OPS_MAX || batch->values.size >= BATCH_BYTES_MAX) {
        TRY(send(windows, error));
        batch->values.size = 0;
    }
    intake->value_offset = batch->values.size;
    intake->refusal = accumulator_append(&windows->aggregate, intake->event, &batch->values, error);
    return intake->refusal == SILL_OK ? SILL_OK : SILL_EXPIRED;
}

static sill_status merge_at(struct intake *intake, struct window_place place, sill_error *error)
{
    struct batch *batch = &intake->windows->batch;
    if (batch->count == BATCH_OPS_MAX) {
        TRY(send(intake->windows, error));
    }
    struct window_place *kept = &batch->places[batch->count];
    *kept = place;
    sill_address *address = batch_merge(batch, intake->event, intake->value_offset);
    address->time = kept->time;
    address->field = (sill_bytes){kept->field, kept->field_size};
    return SILL_OK;
}

static sill_status count_in_track(struct intake *intake, sill_window window, sill_error *error)
{
    struct tracker *tracker = &intake->windows->tracker;
    const struct progress *progress = intake->windows->progress;
    TRY(tracker_select(tracker, owner_of_event(intake->event), error));
    struct track before;
    const sill_status status = tracker_load(tracker, window, &before, error);
    TRY(status);
    struct track track = before;
    track_count_event(&track, tracker->rules, progress->watermark, progress->clock);
    TRY(tracker_save(tracker, status == SILL_OK ? &before : NULL, &track, error));
    return merge_at(intake, tracker_place(tracker, &track, 0), error);
}

static sill_status count_in_tracks(struct intake *intake, struct ends open, sill_error *error)
{
    const struct grid *grid = &intake->windows->grid;
    for (int128 end = open.first; end <= open.last; end += grid->slide) {
        TRY(count_in_track(intake, (sill_window){grid_start(grid, end), time_clamp(end)}, error));
    }
    return SILL_OK;
}

static sill_status count_in_slice(struct intake *intake, struct ends open, int64_t slice_start,
                                  sill_error *error)
{
    sill_windows *windows = intake->windows;
    const int128 first_unreached = windows->outlook.frontier.first_unreached;
    if (UNLIKELY(open.first < first_unreached)) {
        const int128 last_reached = first_unreached - windows->grid.slide;
        const struct ends fired = {open.first, time_min(open.last, last_reached)};
        TRY(send(windows, error));
        TRY(late_schedule(windows, owner_of_event(intake->event), fired, error));
    }
    const int128 first_on_time = time_max(open.first, first_unreached);
    if (first_on_time < windows->progress->next_end && first_on_time <= open.last) {
        windows->progress->next_end = first_on_time;
    }
    if (!windows->slices.per_window) {
        batch_merge(&windows->batch, intake->event, intake->value_offset)->time = slice_start;
        return SILL_OK;
    }
    for (int128 end = open.first; end <= open.last; end += windows->grid.slide) {
        TRY(merge_at(intake, window_place(end), error));
    }
    return SILL_OK;
}

static sill_status take_in_known_slice(struct intake *intake, sill_error *error)
{
    const sill_status status = admit(intake, SILL_OUTCOME_COUNTED, error);
    if (status == SILL_OK) {
        batch_merge(&intake->windows->batch, intake->event, intake->value_offset)->time =
            intake->windows->outlook.known.start;
    }
    return status;
}

static sill_status take_on_grid(struct intake *intake, sill_error *error)
{
    const sill_windows *windows = intake->windows;
    struct outlook *outlook = &intake->windows->outlook;
    const int64_t time = intake->event->time;
    if (time >= outlook->known.start && time <= outlook->known.last) {
        return take_in_known_slice(intake, error);
    }
    const struct placement placement = grid_place(&windows->grid, time);
    const struct ends all = placement.ends;
    const int128 first_unexpired = outlook->frontier.first_unexpired;
    const sill_outcome outcome =
        judge(all.first <= all.last, all.first >= first_unexpired, all.last >= first_unexpired);
    const sill_status status = admit(intake, outcome, error);
    if (status != SILL_OK) {
        return status;
    }
    const struct ends open = {time_max(all.first, first_unexpired), all.last};
    if (windows->rules.needs_tracks) {
        return count_in_tracks(intake, open, error);
    }
    if (all.first >= outlook->frontier.first_unreached && !windows->slices.per_window) {
        outlook->known = (struct known_slice){placement.slice_start, placement.slice_last};
    }
    return count_in_slice(intake, open, placement.slice_start, error);
}

/* Without tracks there is no lateness, so the window has yet to fire. */
static sill_status count_in_given(struct intake *intake, sill_window window, sill_error *error)
{
    if (intake->windows->rules.needs_tracks) {
        return count_in_track(intake, window, error);
    }
    struct progress *progress = intake->windows->progress;
    progress->next_end = time_min(progress->next_end, window.end);
    return merge_at(intake, bounds_place(window), error);
}

static sill_status take_in_listed_windows(struct intake *intake, sill_error *error)
{
    const sill_windows *windows = intake->windows;
    const sill_window *listed = intake->event->windows;
    const size_t count = intake->event->window_count;
    size_t open = 0;
    while (open < count &&
           windows->progress->watermark >= rules_expiry(&windows->rules, listed[open].end)) {
        open++;
    }
    sill_status status = admit(intake, judge(count > 0, open == 0, open < count), error);
    for (; status == SILL_OK && open < count; open++) {
        status = count_in_given(intake, listed[open], error);
    }
    return status;
}

static sill_status take_in_session(struct intake *intake, sill_error *error)
{
    struct tracker *tracker = &intake->windows->tracker;
    struct progress *progress = intake->windows->progress;
    struct neighbours neighbours;
    TRY(sessions_find(tracker, intake->event, &neighbours, error));
    const bool late = sessions_come_too_late(tracker->rules, &neighbours, progress->watermark);
    const sill_status status =
        admit(intake, late ? SILL_OUTCOME_LATE : SILL_OUTCOME_COUNTED, error);
    if (status != SILL_OK) {
        return status;
    }
    struct track session;
    TRY(sessions_join(tracker, &neighbours, progress, &session, error));
    intake->event->session = session.id;
    return merge_at(intake, tracker_place(tracker, &session, session.last_part), error);
}

static sill_status take_event(struct intake *intake, sill_error *error)
{
    intake->refusal = check_event(intake->windows, intake->event, error);
    if (intake->refusal != SILL_OK) {
        return SILL_OK;
    }
    switch (intake->windows->rules.kind) {
    case SILL_WINDOW_SESSION:
        return take_in_session(intake, error);
    case SILL_WINDOW_GIVEN:
        return take_in_listed_windows(intake, error);
    default:
        return take_on_grid(intake, error);
    }
}

static void follow_flags(struct intake *intake)
{
    sill_windows *windows = intake->windows;
    struct progress *progress = windows->progress;
    const sill_event *event = intake->event;
    progress->schedule.in_bundle =
        event->flags == SILL_EVENT_BUNDLED && windows->rules.heeds_bundles;
    if ((event->flags & SILL_EVENT_WATERMARK) != 0 && event->watermark > progress->watermark) {
        progress->watermark = event->watermark;
        outlook_frontier(&windows->outlook, &windows->grid, event->watermark);
    }
}

sill_status lane_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                     sill_status *refusal, sill_error *error)
{
    struct intake intake = {.windows = windows};
    outlook_frontier(&windows->outlook, &windows->grid, windows->progress->watermark);
    windows->batch.count = 0;
    windows->batch.values.size = 0;

    for (; *taken < count && !lane_is_firing(windows); ++*taken) {
        intake.event = &events[*taken];
        TRY(take_event(&intake, error));
        if (intake.refusal != SILL_OK) {
            break;
        }
        follow_flags(&intake);
    }
    *refusal = intake.refusal;
    return send(windows, error);
}
