/* Timers in four tables. Each timer has an entry in an index, which finds it by name, and one in
 * the queue of its clock, which finds it by time. Between calls the two always agree.
 *
 *     table        time              field   value
 *     index        window end - 1    name    u8 clock, time
 *     nowindow     0                 name    u8 clock, time
 *     event        when it is due    name    empty
 *     clock        when it is due    name    empty
 *
 * The name is the window's end and start, and then the id. Those two and the time in a value are
 * numbers of window/common/ordered_number.h. The purge horizon of `index` is the only record of
 * which windows have expired, so a restore leaves nothing to reload.
 *
 * The tables are untimed: times may be spread over any range, and buckets cannot spill. */
#ifndef WINDOW_TIMERS_TIMERS_H
#define WINDOW_TIMERS_TIMERS_H

#include "base/bytes.h"
#include "sill/timers.h"
#include "window/common/claim.h"
#include "window/common/ordered_number.h"

enum {
    CLOCK_COUNT = 2,
    TIMER_WINDOW_SIZE_MAX = 2 * ORDERED_NUMBER_SIZE_MAX,
    TIMER_ROUND_MAX = 64, /* The timers that go to the store together. */
};

enum timer_index {
    INDEX_WINDOWED,
    INDEX_WINDOWLESS,
    INDEX_COUNT
};

struct sill_timers {
    struct claim claim;
    int64_t lateness;
    sill_table *indexes[INDEX_COUNT];
    sill_table *queues[CLOCK_COUNT];
    sill_buffer names;
    sill_buffer results;
    sill_page rows;
};

/* What the index says of one timer. */
struct alarm {
    bool is_set;
    uint8_t clock;
    int64_t time;
};

/* A timer that goes from one alarm to another. */
struct timer_change {
    enum timer_index index;
    sill_address address; /* In that index. */
    struct alarm from;
    struct alarm to;
};

static inline bool timer_has_window(const sill_timer *timer)
{
    return timer->start < timer->end;
}

/* Starts a change, from and to nothing, of the timer that has this name. */
static inline void timer_change_init(struct timer_change *change, const sill_timer *timer,
                                     sill_bytes name)
{
    const bool has_window = timer_has_window(timer);
    *change = (struct timer_change){.index = has_window ? INDEX_WINDOWED : INDEX_WINDOWLESS,
                                    .address = {.key = timer->key,
                                                .field = name,
                                                .time = has_window ? timer->end - 1 : 0,
                                                .group = timer->group}};
}

/* Field by field: an op that is built and then copied stalls on its own stores. */
static inline void timer_fill_op(sill_op *op, sill_op_kind kind, const sill_address *address)
{
    op->address = *address;
    op->value = (sill_bytes){NULL, 0};
    op->kind = (uint16_t)kind;
    op->flags = 0;
}

/* tables.c */

/* `to` has room for TIMER_WINDOW_SIZE_MAX bytes and the id. */
sill_bytes timer_write_name(const sill_timer *timer, uint8_t *to);
/* The timer at an address of any of the tables, without its clock and time. */
sill_status timer_at(const sill_address *address, sill_timer *timer, sill_error *error);
sill_status alarm_read(sill_bytes value, struct alarm *alarm, sill_error *error);
/* Takes at most TIMER_ROUND_MAX changes, of different timers. */
sill_status timers_write(sill_timers *timers, const struct timer_change *changes, size_t count,
                         sill_error *error);

/* apply.c and fire.c: the public calls, under the lock and with sound arguments. */

sill_status timers_apply(sill_timers *timers, sill_timer_op *ops, size_t count, sill_error *error);
sill_status timers_fire(sill_timers *timers, sill_clock clock, int64_t now, uint32_t timers_max,
                        sill_timer_page *page, sill_error *error);
sill_status timers_next(sill_timers *timers, sill_clock clock, int64_t *time, sill_error *error);

#endif
