/* Dealing a call's work out to the lanes (window/operator/lanes.h), and joining those that have
 * met. */
#include "window/operator/panes.h"
#include "window/operator/windows.h"

/* Makes it the lane that adding and firing are about. */
static void select_lane(sill_windows *windows, struct progress *lane)
{
    const sill_groups groups = windows->lanes.count > 1 ? lane->groups : SILL_GROUPS_ALL;
    if (windows->progress != lane || windows->lanes.count > 1) {
        windows->outlook = NO_OUTLOOK;
    }
    windows->progress = lane;
    windows->tracker.schedule = &lane->schedule;
    windows->tracker.groups = groups;
    windows->slices.summary_end = &lane->summary_end;
    windows->slices.groups = groups;
}

bool windows_are_firing(const sill_windows *windows)
{
    for (size_t i = 0; i < windows->lanes.count; i++) {
        if (progress_is_firing(&windows->lanes.at[i], &windows->rules)) {
            return true;
        }
    }
    return false;
}

static sill_status join_pair(sill_windows *windows, size_t index, sill_error *error)
{
    struct progress *pair = &windows->lanes.at[index];
    const int128 summary_end = time_max(pair[0].summary_end, pair[1].summary_end);
    for (size_t i = 0; i < 2; i++) {
        select_lane(windows, &pair[i]);
        TRY(slices_catch_up(&windows->slices, summary_end, &windows->rows, error));
    }
    lanes_join(&windows->lanes, index);
    return SILL_OK;
}

/* Never during a firing, or the order of the panes would depend on where a page ends. */
sill_status windows_join_lanes(sill_windows *windows, sill_error *error)
{
    struct lanes *lanes = &windows->lanes;
    if (lanes->count == 1 || windows_are_firing(windows)) {
        return SILL_OK;
    }
    for (size_t i = lanes->count - 1; i-- > 0;) {
        if (progress_is_level(&lanes->at[i], &lanes->at[i + 1])) {
            TRY(join_pair(windows, i, error));
        }
    }
    return SILL_OK;
}

/* The event is its own lane's business, but its flags are every lane's. */
static sill_status add_next(sill_windows *windows, sill_event *events, size_t *taken,
                            sill_status *refusal, sill_error *error)
{
    const sill_event *event = &events[*taken];
    struct progress *const end = windows->lanes.at + windows->lanes.count;
    struct progress *own = windows->lanes.at;
    while (own + 1 < end && event->group >= own->groups.end) {
        own++;
    }
    select_lane(windows, own);
    TRY(lane_add(windows, events, *taken + 1, taken, refusal, error));
    if (*refusal != SILL_OK) {
        return SILL_OK;
    }
    for (struct progress *lane = windows->lanes.at; lane < end; lane++) {
        lane->schedule.in_bundle = own->schedule.in_bundle;
        if ((event->flags & SILL_EVENT_WATERMARK) != 0 && event->watermark > lane->watermark) {
            lane->watermark = event->watermark;
        }
    }
    return windows_join_lanes(windows, error);
}

sill_status windows_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                        sill_status *refusal, sill_error *error)
{
    while (windows->lanes.count > 1) {
        if (*taken == count || *refusal != SILL_OK || windows_are_firing(windows)) {
            return SILL_OK;
        }
        TRY(add_next(windows, events, taken, refusal, error));
    }
    select_lane(windows, windows->lanes.at);
    return lane_add(windows, events, count, taken, refusal, error);
}

sill_status windows_fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                         sill_error *error)
{
    for (size_t i = 0; i < windows->lanes.count && panes_have_room(page, panes_max); i++) {
        select_lane(windows, &windows->lanes.at[i]);
        TRY(windows->rules.needs_tracks ? lane_fire_tracks(windows, panes_max, page, error)
                                        : lane_fire_slices(windows, panes_max, page, error));
        if (lane_is_firing(windows)) {
            break;
        }
    }
    panes_seal(page, windows_are_firing(windows));
    return SILL_OK;
}
