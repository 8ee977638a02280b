/* The timers' public calls. Each one checks its arguments, and does its work under the lock. */
#include "window/timers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/options.h"
#include "window/buffers.h"
#include "window/storage.h"

/* The version of what window/timers.h lays out. */
#define SETTINGS_START "format 1\nlateness "

/* Records the settings in the index's metadata, or refuses ones that differ from those there. */
static sill_status match_settings(sill_timers *timers, const char *name, sill_error *error)
{
    char text[sizeof SETTINGS_START "9223372036854775807\n"];
    (void)snprintf(text, sizeof text, SETTINGS_START "%" PRId64 "\n", timers->lateness);
    const sill_bytes given = {text, strlen(text)};
    TRY(sill_table_get_metadata(timers->index, &timers->results, error));
    const sill_bytes stored = bytes_of(&timers->results);
    if (stored.size == 0) {
        return sill_table_set_metadata(timers->index, given, error);
    }
    if (bytes_equal(stored, given)) {
        return SILL_OK;
    }
    const size_t start = strlen(SETTINGS_START);
    if (stored.size <= start || memcmp(stored.data, text, start) != 0) {
        return error_set(error, SILL_FOREIGN, "the timers \"%s\" are in another format", name);
    }
    return error_set(
        error, SILL_INVALID, "the timers \"%s\" were made with lateness %.*s, not %" PRId64, name,
        (int)(stored.size - start - 1), (const char *)stored.data + start, timers->lateness);
}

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

    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(sill_store_get_stats(store, &stats, error));
    timers->group_count = stats.group_count;

    sill_table_options table = SILL_TABLE_OPTIONS_INIT;
    table.flags = SILL_TABLE_TIME_MAJOR;
    TRY(open_part(store, name, "index", &table, &timers->index, error));
    TRY(match_settings(timers, name, error));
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
    if (made == NULL || pthread_mutex_init(&made->lock, NULL) != 0) {
        free(made);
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
    pthread_mutex_destroy(&timers->lock);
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
    if (timer->group >= timers->group_count) {
        return error_set(error, SILL_INVALID, "a timer's group is %u, but the store has only %u",
                         timer->group, timers->group_count);
    }
    if (timer->end < timer->start) {
        return error_set(error, SILL_INVALID, "a timer's window ends before it starts");
    }
    TRY(options_check_flags(op->flags, 0, "sill_timer_op", error));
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
    pthread_mutex_lock(&timers->lock);
    const sill_status status = timers_apply(timers, ops, count, error);
    pthread_mutex_unlock(&timers->lock);
    return status;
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
    pthread_mutex_lock(&timers->lock);
    const sill_status status = timers_fire(timers, clock, now, timers_max, page, error);
    pthread_mutex_unlock(&timers->lock);
    return status;
}

sill_status sill_timers_next(sill_timers *timers, sill_clock clock, int64_t *time,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(timers, error);
    REQUIRE_ARGUMENT(time, error);
    TRY(check_clock(clock, error));
    pthread_mutex_lock(&timers->lock);
    const sill_status status = timers_next(timers, clock, time, error);
    pthread_mutex_unlock(&timers->lock);
    return status;
}

void sill_timer_page_free(sill_timer_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->timer_memory);
        sill_page_free(&page->row_memory);
        *page = (sill_timer_page){0};
    }
}
