/* Timers in three tables. Each timer has an entry in the index, which finds it by name, and one in
 * the queue of its clock, which finds it by time. Between calls the two always agree.
 *
 *     table        time              field   value
 *     index        window end - 1    name    i64 time (little-endian), u8 clock
 *     event        when it is due    name    empty
 *     clock        when it is due    name    empty
 *
 * The name is the window's end and start, each big-endian with its sign flipped so that it sorts,
 * and then the id. A timer without a window is indexed at INT64_MAX. The index's purge horizon is
 * the only record of which windows have expired, so a restore leaves nothing to reload.
 *
 * The tables are untimed: times may be spread over any range, and buckets cannot spill. */
#ifndef WINDOW_TIMERS_H
#define WINDOW_TIMERS_H

#include <pthread.h>

#include "base/bytes.h"
#include "sill/timers.h"

enum {
    CLOCK_COUNT = 2,
    TIMER_WINDOW_SIZE = 16,
    TIMER_ROUND_MAX = 64, /* The timers that go to the store together. */
};

struct sill_timers {
    pthread_mutex_t lock;
    int64_t lateness;
    sill_groups owned;
    sill_table *index;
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
    sill_address address; /* In the index. */
    struct alarm from;
    struct alarm to;
};

static inline int64_t timer_index_time(const sill_timer *timer)
{
    return timer->start < timer->end ? timer->end - 1 : INT64_MAX;
}

/* timer_tables.c */

/* Writes the timer's name at `name`, and gives the address in the index that points to it. */
sill_address timer_address(const sill_timer *timer, uint8_t *name);
/* The timer at an address of any of the tables, without its clock and time. */
sill_status timer_at(const sill_address *address, sill_timer *timer, sill_error *error);
sill_status alarm_read(sill_bytes value, struct alarm *alarm, sill_error *error);
/* Takes at most TIMER_ROUND_MAX changes, of different timers. */
sill_status timers_write(sill_timers *timers, const struct timer_change *changes, size_t count,
                         sill_error *error);

/* timer_apply.c and timer_fire.c: the public calls, under the lock and with sound arguments. */

sill_status timers_apply(sill_timers *timers, sill_timer_op *ops, size_t count, sill_error *error);
sill_status timers_fire(sill_timers *timers, sill_clock clock, int64_t now, uint32_t timers_max,
                        sill_timer_page *page, sill_error *error);
sill_status timers_next(sill_timers *timers, sill_clock clock, int64_t *time, sill_error *error);

#endif
