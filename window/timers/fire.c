/* Taking timers away: those that are due, and those whose window has expired. */
#include "base/error.h"
#include "window/timers/timers.h"

enum {
    PAGE_TIMERS_DEFAULT = 1024
};

static sill_status read_due(const sill_page *rows, sill_clock clock, sill_timer *due,
                            sill_error *error)
{
    for (size_t i = 0; i < rows->count; i++) {
        TRY(timer_at(&rows->rows[i].address, &due[i], error));
        due[i].clock = clock;
        due[i].time = rows->rows[i].address.time;
    }
    return SILL_OK;
}

static sill_status remove_due(sill_timers *timers, const sill_row *rows, const sill_timer *due,
                              size_t count, sill_error *error)
{
    struct timer_change changes[TIMER_ROUND_MAX];
    for (size_t i = 0; i < count; i++) {
        timer_change_init(&changes[i], &due[i], rows[i].address.field);
        changes[i].from = (struct alarm){true, (uint8_t)due[i].clock, due[i].time};
    }
    return timers_write(timers, changes, count, error);
}

static sill_status remove_indexed_before(sill_timers *timers, int64_t horizon, sill_error *error)
{
    sill_page *rows = &timers->rows;
    do {
        TRY(sill_table_earliest(timers->indexes[INDEX_WINDOWED], SILL_GROUPS_ALL, horizon - 1,
                                TIMER_ROUND_MAX, rows, error));
        struct timer_change changes[TIMER_ROUND_MAX];
        for (size_t i = 0; i < rows->count; i++) {
            changes[i] =
                (struct timer_change){.index = INDEX_WINDOWED, .address = rows->rows[i].address};
            TRY(alarm_read(rows->rows[i].value, &changes[i].from, error));
        }
        TRY(timers_write(timers, changes, rows->count, error));
    } while (rows->count == TIMER_ROUND_MAX);
    return SILL_OK;
}

static int64_t horizon_at(int64_t watermark, int64_t lateness)
{
    if (watermark == INT64_MAX) {
        return INT64_MAX; /* end + lateness is cut to this, so every window has reached it. */
    }
    return watermark >= INT64_MIN + lateness ? watermark - lateness : INT64_MIN;
}

static sill_status expire(sill_timers *timers, int64_t watermark, sill_error *error)
{
    const int64_t horizon = horizon_at(watermark, timers->lateness);
    sill_table_info index = SILL_TABLE_INFO_INIT;
    TRY(sill_table_get_info(timers->indexes[INDEX_WINDOWED], &index, error));
    if (horizon <= index.horizon) {
        return SILL_OK;
    }
    /* No event timer outlives its window, so without processing timers the index needs no search,
     * and is spared the sorting. */
    int64_t next;
    const sill_status found = timers_next(timers, SILL_CLOCK_PROCESSING, &next, error);
    TRY(found == SILL_OK ? remove_indexed_before(timers, horizon, error) : found);
    return sill_table_purge(timers->indexes[INDEX_WINDOWED], horizon, error);
}

sill_status timers_fire(sill_timers *timers, sill_clock clock, int64_t now, uint32_t timers_max,
                        sill_timer_page *page, sill_error *error)
{
    sill_page *rows = &page->row_memory;
    TRY(sill_table_earliest(timers->queues[clock], SILL_GROUPS_ALL, now,
                            timers_max > 0 ? timers_max : PAGE_TIMERS_DEFAULT, rows, error));
    if (rows->count == 0) {
        return clock == SILL_CLOCK_EVENT ? expire(timers, now, error) : SILL_OK;
    }
    TRY(sill_buffer_reserve(&page->timer_memory, rows->count * sizeof(sill_timer), error));
    sill_timer *due = page->timer_memory.data;
    TRY(read_due(rows, clock, due, error));
    for (size_t done = 0; done < rows->count; done += TIMER_ROUND_MAX) {
        TRY(remove_due(timers, rows->rows + done, due + done,
                       size_min(rows->count - done, TIMER_ROUND_MAX), error));
    }
    page->timers = due;
    page->count = rows->count;
    return SILL_OK;
}

sill_status timers_next(sill_timers *timers, sill_clock clock, int64_t *time, sill_error *error)
{
    TRY(sill_table_earliest(timers->queues[clock], SILL_GROUPS_ALL, INT64_MAX, 1, &timers->rows,
                            error));
    if (timers->rows.count == 0) {
        return SILL_NOT_FOUND;
    }
    *time = timers->rows.rows[0].address.time;
    return SILL_OK;
}
