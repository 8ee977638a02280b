/* The operator's public calls. Each one locks the handle, loads the progress, does its work, and
 * then saves the progress and purges what that has left behind. */
#include "window/windows.h"

#include <stdlib.h>

#include "base/options.h"
#include "window/accumulator.h"
#include "window/panes.h"
#include "window/settings.h"

enum {
    PANES_DEFAULT = 4096
};

static sill_status open_state(sill_windows *windows, sill_store *store, const char *name,
                              int64_t bucket_span, sill_error *error)
{
    if (!windows->rules.needs_tracks) {
        windows->storage.summary_end = &windows->progress.summary_end;
        return storage_open(&windows->storage, store, name, &windows->grid, bucket_span,
                            &windows->aggregate, error);
    }
    windows->tracker.rules = &windows->rules;
    windows->tracker.schedule = &windows->progress.schedule;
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

    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(sill_store_get_stats(store, &stats, error));
    windows->group_count = stats.group_count;

    const sill_table_options plain = SILL_TABLE_OPTIONS_INIT;
    TRY(open_part(store, name, "progress", &plain, &windows->progress_table, error));
    TRY(settings_match(windows->progress_table, name, &options, aggregate, error));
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
    if (made == NULL || pthread_mutex_init(&made->lock, NULL) != 0) {
        free(made);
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
    storage_close(&windows->storage);
    tracker_close(&windows->tracker);
    progress_free(&windows->progress);
    sill_buffer_free(&windows->batch.values);
    sill_page_free(&windows->rows);
    sill_buffer_free(&windows->scratch);
    pthread_mutex_destroy(&windows->lock);
    free(windows);
}

static sill_status save_and_purge(sill_windows *windows, sill_error *error)
{
    struct progress *progress = &windows->progress;
    bool changed = false;
    TRY(progress_save(progress, windows->progress_table, &changed, error));
    if (!changed) {
        return SILL_OK;
    }
    if (windows->rules.needs_tracks) {
        const bool is_over = progress->watermark == SILL_TIME_END && !windows_are_firing(windows);
        return is_over ? tracker_clear(&windows->tracker, error) : SILL_OK;
    }
    /* A window that has expired stays until it has given the panes that it owes. */
    int128 first_owing = progress->next_end;
    if (progress_has_late_panes(progress)) {
        first_owing = time_min(first_owing, progress->late.first);
    }
    const int128 unexpired = grid_first_unexpired(&windows->grid, progress->watermark);
    const int128 unreached = grid_first_unreached(&windows->grid, progress->watermark);
    return storage_release(&windows->storage, time_min(first_owing, unexpired),
                           time_min(first_owing, unreached), error);
}

/* Whatever this returns, call_end() must follow. */
static sill_status call_begin(sill_windows *windows, sill_error *error)
{
    pthread_mutex_lock(&windows->lock);
    return progress_load(&windows->progress, windows->progress_table, error);
}

static sill_status call_end(sill_windows *windows, sill_status status, sill_error *error)
{
    if (status == SILL_OK) {
        status = save_and_purge(windows, error);
    }
    pthread_mutex_unlock(&windows->lock);
    return status;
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
    sill_status status = call_begin(windows, error);
    if (status == SILL_OK) {
        status = windows_add(windows, events, count, taken, &refusal, error);
    }
    TRY(call_end(windows, status, error));
    return refusal;
}

/* `time` is the watermark or the clock. */
static sill_status advance(sill_windows *windows, int64_t *time, int64_t to, sill_error *error)
{
    const sill_status status = call_begin(windows, error);
    if (status == SILL_OK) {
        *time = to > *time ? to : *time;
        windows->progress.schedule.in_bundle = false;
    }
    return call_end(windows, status, error);
}

sill_status sill_windows_advance(sill_windows *windows, int64_t watermark, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    return advance(windows, &windows->progress.watermark, watermark, error);
}

sill_status sill_windows_advance_clock(sill_windows *windows, int64_t clock, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    return advance(windows, &windows->progress.clock, clock, error);
}

static sill_status fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                        sill_error *error)
{
    TRY(windows->rules.needs_tracks ? windows_fire_tracks(windows, panes_max, page, error)
                                    : windows_fire_slices(windows, panes_max, page, error));
    panes_seal(page, windows_are_firing(windows));
    return SILL_OK;
}

sill_status sill_windows_fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                              sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    panes_clear(page);
    REQUIRE_ARGUMENT(windows, error);
    sill_status status = call_begin(windows, error);
    if (status == SILL_OK) {
        status = fire(windows, panes_max > 0 ? panes_max : PANES_DEFAULT, page, error);
    }
    status = call_end(windows, status, error);
    if (status != SILL_OK) {
        panes_clear(page);
    }
    return status;
}

sill_status sill_windows_get_info(sill_windows *windows, sill_windows_info *info, sill_error *error)
{
    REQUIRE_ARGUMENT(windows, error);
    REQUIRE_ARGUMENT(info, error);
    sill_status status = call_begin(windows, error);
    if (status == SILL_OK) {
        const struct progress *progress = &windows->progress;
        const sill_windows_info found = {
            .firing = windows_are_firing(windows),
            .watermark = progress->watermark,
            .clock = progress->clock,
            .next_alarm = time_clamp(progress->schedule.next[CAUSE_CLOCK]),
        };
        status = options_write(info, &found, sizeof found, "sill_windows_info", error);
    }
    return call_end(windows, status, error);
}
