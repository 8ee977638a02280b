/* The timers' public calls. Each one checks its arguments, and does its work under the lock. */
#include "window/timers/timers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/options.h"
#include "window/common/parts.h"
#include "window/common/shares.h"

static sill_status set_up(sill_timers *timers, sill_store *store, const char *name,
                          const sill_timers_options *given, sill_error *error)
{
    sill_timers_options options;
    TRY(options_read(&options, sizeof options, given, "sill_timers_options", error));
    TRY(options_check_flags(options.flags, 0, "sill_timers_options", error));
    if (options.lateness < 0) {
        return error_set(error, SILL_INVALID, "the lateness must be at least 0");
    }
    timers->lateness = options.lateness;

    char settings[SETTINGS_SIZE_MAX];
    (void)snprintf(settings, sizeof settings, SETTINGS_FORMAT ": timers, lateness %" PRId64,
                   options.lateness);
    TRY(claim_open(&timers->claim, store, name, settings, error));

    sill_table_options table = SILL_TABLE_OPTIONS_INIT;
    TRY(open_part(store, name, "nowindow", &table, &timers->indexes[INDEX_WINDOWLESS], error));
    table.flags = SILL_TABLE_TIME_MAJOR;
    TRY(open_part(store, name, "index", &table, &timers->indexes[INDEX_WINDOWED], error));
    TRY(open_part(store, name, "event", &table, &timers->queues[SILL_CLOCK_EVENT], error));
    return open_part(store, name, "clock", &table, &timers->queues[SILL_CLOCK_PROCESSING], error);
}

sill_status sill_timers_open(sill_store *store, const char *name,
                             const sill_timers_options *options, sill_timers **timers,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(timers, error);
    *timers = NULL;
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(name, error);

    sill_timers *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    const sill_status status = set_up(made, store, name, options, error);
    if (status != SILL_OK) {
        sill_timers_close(made);
        return status;
    }
    *timers = made;
    return SILL_OK;
}

void sill_timers_close(sill_timers *timers)
{
    if (timers == NULL) {
        return;
    }
    sill_buffer_free(&timers->names);
    sill_buffer_free(&timers->results);
    sill_page_free(&timers->rows);
    claim_close(&timers->claim);
    free(timers);
}

static sill_status check_clock(uint32_t clock, sill_error *error)
{
    return clock < CLOCK_COUNT ? SILL_OK
                               : error_set(error, SILL_INVALID, "%u is no sill_clock", clock);
}

static sill_status check_op(const sill_timers *timers, const sill_timer_op *op, sill_error *error)
{
    const sill_timer *timer = &op->timer;
    if (op->kind > SILL_TIMER_GET) {
        return error_set(error, SILL_INVALID, "%u is no sill_timer_op_kind", op->kind);
    }
    if (timer->end < timer->start) {
        return error_set(error, SILL_INVALID, "a timer's window ends before it starts");
    }
    TRY(options_check_flags(op->flags, 0, "sill_timer_op", error));
    TRY(check_group(timer->group, timers->claim.owned, error));
    TRY(check_clock(timer->clock, error));
    TRY(CHECK_BYTES(timer->key, "a timer's key", SILL_KEY_SIZE_MAX, error));
    return CHECK_BYTES(timer->id, "a timer's id", SILL_TIMER_ID_SIZE_MAX, error);
}

sill_status sill_timers_apply(sill_timers *timers, sill_timer_op *ops, size_t count,
                              sill_error *error)
{
    REQUIRE_ARGUMENT(timers, error);
    if (count > 0) {
        REQUIRE_ARGUMENT(ops, error);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(check_op(timers, &ops[i], error));
    }
    TRY(claim_enter(&timers->claim, error));
    return claim_leave(&timers->claim, timers_apply(timers, ops, count, error));
}

static sill_status apply_one(sill_timers *timers, sill_timer_op_kind kind, const sill_timer *timer,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(timer, error);
    sill_timer_op op = {.timer = *timer, .kind = (uint16_t)kind};
    TRY(sill_timers_apply(timers, &op, 1, error));
    return op.status;
}

sill_status sill_timers_set(sill_timers *timers, const sill_timer *timer, sill_error *error)
{
    return apply_one(timers, SILL_TIMER_SET, timer, error);
}

sill_status sill_timers_delete(sill_timers *timers, const sill_timer *timer, sill_error *error)
{
    return apply_one(timers, SILL_TIMER_DELETE, timer, error);
}

sill_status sill_timers_fire(sill_timers *timers, sill_clock clock, int64_t now,
                             uint32_t timers_max, sill_timer_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    page->count = 0;
    REQUIRE_ARGUMENT(timers, error);
    TRY(check_clock(clock, error));
    TRY(claim_enter(&timers->claim, error));
    return claim_leave(&timers->claim, timers_fire(timers, clock, now, timers_max, page, error));
}

sill_status sill_timers_next(sill_timers *timers, sill_clock clock, int64_t *time,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(timers, error);
    REQUIRE_ARGUMENT(time, error);
    TRY(check_clock(clock, error));
    TRY(claim_enter(&timers->claim, error));
    return claim_leave(&timers->claim, timers_next(timers, clock, time, error));
}

void sill_timer_page_free(sill_timer_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->timer_memory);
        sill_page_free(&page->row_memory);
        *page = (sill_timer_page){0};
    }
}
