/* The operator's public calls. Each one locks the handle, does its work on the lanes, and then
 * saves them and purges what that has left behind. */
#include "window/operator/windows.h"

#include <stdlib.h>

#include "base/options.h"
#include "window/common/parts.h"
#include "window/measures/accumulator.h"
#include "window/operator/panes.h"
#include "window/operator/settings.h"

enum {
    PANES_DEFAULT = 4096
};

#define NO_GENERATION UINT64_MAX

static sill_status open_state(sill_windows *windows, sill_store *store, const char *name,
                              int64_t bucket_span, sill_error *error)
{
    if (!windows->rules.needs_tracks) {
        return slices_open(&windows->slices, store, name, &windows->grid, bucket_span,
                           &windows->aggregate, error);
    }
    windows->tracker.rules = &windows->rules;
    return tracker_open(&windows->tracker, store, name, &windows->aggregate, error);
}

static sill_status set_up(sill_windows *windows, sill_store *store, const char *name,
                          const sill_windows_options *given, sill_error *error)
{
    sill_windows_options options;
    TRY(options_read(&options, sizeof options, given, "sill_windows_options", error));
    TRY(rules_init(&windows->rules, &options, error));
    TRY(grid_init(&windows->grid, &options, error));
    sill_aggregate *aggregate = &windows->aggregate;
    TRY(aggregate_read(aggregate, options.aggregate, error));

    char settings[SETTINGS_SIZE_MAX];
    settings_describe(settings, &options, aggregate);
    TRY(claim_open(&windows->claim, store, name, settings, error));
    windows->lanes.owned = windows->claim.owned;
    windows->lanes_generation = NO_GENERATION;
    const sill_table_options plain = SILL_TABLE_OPTIONS_INIT;
    TRY(open_part(store, name, "progress", &plain, &windows->lanes.table, error));
    TRY(open_state(windows, store, name, options.bucket_span, error));
    aggregate->name = NULL; /* It was only borrowed. */
    return SILL_OK;
}

sill_status sill_windows_open(sill_store *store, const char *name,
                              const sill_windows_options *options, sill_windows **windows,
                              sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    *windows = NULL;
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(name, error);
    REQUIRE_ARGUMENT(options, error);

    sill_windows *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    const sill_status status = set_up(made, store, name, options, error);
    if (status != SILL_OK) {
        sill_windows_close(made);
        return status;
    }
    *windows = made;
    return SILL_OK;
}

void sill_windows_close(sill_windows *windows)
{
    if (windows == NULL) {
        return;
    }
    slices_close(&windows->slices);
    tracker_close(&windows->tracker);
    lanes_free(&windows->lanes);
    sill_buffer_free(&windows->batch.values);
    sill_page_free(&windows->rows);
    sill_buffer_free(&windows->scratch);
    claim_close(&windows->claim);
    free(windows);
}

/* Of all the lanes: the lowest watermark and clock, and the earliest of what is owed. */
struct rear {
    int64_t watermark;
    int64_t clock;
    int128 first_owing; /* The end of a window without tracks. */
    int128 next_alarm;
};

static struct rear rear_of(const struct lanes *lanes)
{
    struct rear rear = {INT64_MAX, INT64_MAX, GRID_NEVER, GRID_NEVER};
    for (const struct progress *lane = lanes->at; lane < lanes->at + lanes->count; lane++) {
        rear.watermark = (int64_t)time_min(rear.watermark, lane->watermark);
        rear.clock = (int64_t)time_min(rear.clock, lane->clock);
        rear.first_owing = time_min(rear.first_owing, lane->next_end);
        if (progress_has_late_panes(lane)) {
            rear.first_owing = time_min(rear.first_owing, lane->late.first);
        }
        rear.next_alarm = time_min(rear.next_alarm, lane->schedule.next[CAUSE_CLOCK]);
    }
    return rear;
}

static sill_status save_and_purge(sill_windows *windows, sill_error *error)
{
    bool changed = false;
    TRY(lanes_save(&windows->lanes, &changed, error));
    if (!changed) {
        return SILL_OK;
    }
    const struct rear rear = rear_of(&windows->lanes);
    if (windows->rules.needs_tracks) {
        const bool is_over = rear.watermark == SILL_TIME_END && !windows_are_firing(windows);
        return is_over ? tracker_clear(&windows->tracker, error) : SILL_OK;
    }
    /* A window that has expired stays until it has given the panes that it owes. */
    const struct frontier *frontier =
        outlook_frontier(&windows->outlook, &windows->grid, rear.watermark);
    const struct release release = {time_min(rear.first_owing, frontier->first_unexpired),
                                    time_min(rear.first_owing, frontier->first_unreached)};
    return slices_release(&windows->slices, release, error);
}

/* Locks the handle, and keeps the lock only on success. */
static sill_status enter(sill_windows *windows, sill_error *error)
{
    TRY(claim_enter(&windows->claim, error));
    if (LIKELY(windows->lanes_generation == windows->claim.generation)) {
        return SILL_OK;
    }
    const sill_status status = lanes_load(&windows->lanes, error);
    windows->lanes_generation = status == SILL_OK ? windows->claim.generation : NO_GENERATION;
    windows->slices.released = NOTHING_RELEASED;
    windows->outlook = NO_OUTLOOK;
    return status == SILL_OK ? SILL_OK : claim_leave(&windows->claim, status);
}

static sill_status leave(sill_windows *windows, sill_status status, sill_error *error)
{
    if (status == SILL_OK) {
        status = save_and_purge(windows, error);
    }
    if (status != SILL_OK) {
        windows->lanes_generation = NO_GENERATION;
    }
    return claim_leave(&windows->claim, status);
}

sill_status sill_windows_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(taken, error);
    *taken = 0;
    REQUIRE_ARGUMENT(windows, error);
    if (count > 0) {
        REQUIRE_ARGUMENT(events, error);
    }
    sill_status refusal = SILL_OK;
    TRY(enter(windows, error));
    sill_status status = windows_join_lanes(windows, error);
    if (status == SILL_OK) {
        status = windows_add(windows, events, count, taken, &refusal, error);
    }
    TRY(leave(windows, status, error));
    return refusal;
}

static sill_status advance(sill_windows *windows, int64_t watermark, int64_t clock,
                           sill_error *error)
{
    TRY(enter(windows, error));
    const sill_status status = windows_join_lanes(windows, error);
    for (size_t i = 0; status == SILL_OK && i < windows->lanes.count; i++) {
        struct progress *lane = &windows->lanes.at[i];
        lane->watermark = (int64_t)time_max(lane->watermark, watermark);
        lane->clock = (int64_t)time_max(lane->clock, clock);
        lane->schedule.in_bundle = false;
    }
    return leave(windows, status, error);
}

sill_status sill_windows_advance(sill_windows *windows, int64_t watermark, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    return advance(windows, watermark, INT64_MIN, error);
}

sill_status sill_windows_advance_clock(sill_windows *windows, int64_t clock, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    return advance(windows, INT64_MIN, clock, error);
}

sill_status sill_windows_fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                              sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    panes_clear(page);
    REQUIRE_ARGUMENT(windows, error);
    TRY(enter(windows, error));
    sill_status status = windows_join_lanes(windows, error);
    if (status == SILL_OK) {
        status = windows_fire(windows, panes_max > 0 ? panes_max : PANES_DEFAULT, page, error);
    }
    status = leave(windows, status, error);
    if (status != SILL_OK) {
        panes_clear(page);
    }
    return status;
}

sill_status sill_windows_get_info(sill_windows *windows, sill_windows_info *info, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    REQUIRE_ARGUMENT(info, error);
    TRY(enter(windows, error));
    const struct rear rear = rear_of(&windows->lanes);
    const sill_windows_info found = {
        .firing = windows_are_firing(windows),
        .watermark = rear.watermark,
        .clock = rear.clock,
        .next_alarm = time_clamp(rear.next_alarm),
    };
    return claim_leave(&windows->claim,
                       options_write(info, &found, sizeof found, "sill_windows_info", error));
}
