/* Taking events: judging each against the watermark, and merging it into its windows. */
#include <inttypes.h>

#include "base/options.h"
#include "window/accumulator.h"
#include "window/late.h"

/* What the watermark means for each window. It changes far less often than the watermark does. */
struct frontier {
    int128 first_unexpired;
    int128 first_unreached;
    int64_t valid_before; /* The lowest watermark that may change either. */
};

static struct frontier frontier_at(const struct grid *grid, int64_t watermark)
{
    const int128 unexpired = grid_first_unexpired(grid, watermark);
    const int128 unreached = grid_first_unreached(grid, watermark);
    const int128 next_expiry =
        grid->lateness == SILL_TIME_END ? GRID_NEVER : unexpired + grid->lateness;
    return (struct frontier){unexpired, unreached, time_clamp(time_min(next_expiry, unreached))};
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
    if (UNLIKELY(event->group >= windows->group_count)) {
        return error_set(error, SILL_INVALID,
                         "an event is in group %" PRIu32 ", but the store has %" PRIu32,
                         event->group, windows->group_count);
    }
    if (UNLIKELY(event->flags > SILL_EVENT_WATERMARK || event->window_count != 0)) {
        return error_set(error, SILL_INVALID, "an event has unknown flags or sets reserved fields");
    }
    return SILL_OK;
}

static sill_outcome judge(struct ends ends, const struct frontier *frontier)
{
    if (ends.first > ends.last) {
        return SILL_OUTCOME_NO_WINDOW;
    }
    if (ends.first >= frontier->first_unexpired) {
        return SILL_OUTCOME_COUNTED;
    }
    return ends.last >= frontier->first_unexpired ? SILL_OUTCOME_PARTLY_LATE : SILL_OUTCOME_LATE;
}

static sill_status send(sill_windows *windows, sill_error *error)
{
    return batch_send(&windows->batch, &windows->storage, error);
}

static sill_status merge_into_each_window(sill_windows *windows, const sill_event *event,
                                          struct ends ends, size_t value_offset, sill_error *error)
{
    struct batch *batch = &windows->batch;
    for (int128 end = ends.first; end <= ends.last; end += windows->grid.slide) {
        if (batch->count == BATCH_OPS_MAX) {
            TRY(send(windows, error));
        }
        struct window_place *place = &batch->places[batch->count];
        *place = window_place(end);
        sill_address *address = batch_merge(batch, event, value_offset);
        address->time = place->time;
        address->field = (sill_bytes){place->field, place->field_size};
    }
    return SILL_OK;
}

/* Puts the accumulator at `value_offset` of the batch into the windows that have not expired. */
static sill_status count_event(sill_windows *windows, const sill_event *event,
                               struct placement placement, const struct frontier *frontier,
                               size_t value_offset, sill_error *error)
{
    const struct ends open = {time_max(placement.ends.first, frontier->first_unexpired),
                              placement.ends.last};
    if (UNLIKELY(open.first < frontier->first_unreached)) {
        const int128 last_reached = frontier->first_unreached - windows->grid.slide;
        const struct ends fired = {open.first, time_min(open.last, last_reached)};
        TRY(send(windows, error));
        TRY(late_schedule(windows, (struct owner){event->key, event->group}, fired, error));
    }
    const int128 first_on_time = time_max(open.first, frontier->first_unreached);
    if (first_on_time < windows->progress.next_end && first_on_time <= open.last) {
        windows->progress.next_end = first_on_time;
    }
    if (windows->storage.per_window) {
        return merge_into_each_window(windows, event, open, value_offset, error);
    }
    batch_merge(&windows->batch, event, value_offset)->time = placement.slice_start;
    return SILL_OK;
}

static sill_status take_event(sill_windows *windows, sill_event *event,
                              const struct frontier *frontier, sill_status *refusal,
                              sill_error *error)
{
    *refusal = check_event(windows, event, error);
    if (*refusal != SILL_OK) {
        return SILL_OK;
    }
    const struct placement placement = grid_place(&windows->grid, event->time);
    const sill_outcome outcome = judge(placement.ends, frontier);
    event->outcome = (uint16_t)outcome;
    if (outcome == SILL_OUTCOME_LATE || outcome == SILL_OUTCOME_NO_WINDOW) {
        return SILL_OK;
    }

    struct batch *batch = &windows->batch;
    if (batch->count == BATCH_OPS_MAX || batch->values.size >= BATCH_BYTES_MAX) {
        TRY(send(windows, error));
        batch->values.size = 0;
    }
    const size_t value_offset = batch->values.size;
    *refusal = accumulator_append(&windows->aggregate, event, &batch->values, error);
    if (*refusal != SILL_OK) {
        return SILL_OK;
    }
    return count_event(windows, event, placement, frontier, value_offset, error);
}

sill_status windows_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                        sill_status *refusal, sill_error *error)
{
    struct progress *progress = &windows->progress;
    struct frontier frontier = frontier_at(&windows->grid, progress->watermark);
    windows->batch.count = 0;
    windows->batch.values.size = 0;

    for (; *taken < count && !progress_is_firing(progress); ++*taken) {
        sill_event *event = &events[*taken];
        TRY(take_event(windows, event, &frontier, refusal, error));
        if (*refusal != SILL_OK) {
            break;
        }
        if ((event->flags & SILL_EVENT_WATERMARK) != 0 && event->watermark > progress->watermark) {
            progress->watermark = event->watermark;
            if (event->watermark >= frontier.valid_before) {
                frontier = frontier_at(&windows->grid, event->watermark);
            }
        }
    }
    return send(windows, error);
}
