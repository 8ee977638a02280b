/* Reading and writing the entries that window/timers/timers.h lays out. */
#include "window/common/damage.h"
#include "window/timers/timers.h"

enum {
    ALARM_SIZE_MAX = 1 + ORDERED_NUMBER_SIZE_MAX
};

sill_bytes timer_write_name(const sill_timer *timer, uint8_t *to)
{
    uint8_t *id = ordered_number_write(ordered_number_write(to, timer->end), timer->start);
    return (sill_bytes){to, (size_t)(bytes_copy(id, timer->id) - to)};
}

sill_status timer_at(const sill_address *address, sill_timer *timer, sill_error *error)
{
    struct reader name = reader_of(address->field);
    const int64_t end = ordered_number_read(&name);
    const int64_t start = ordered_number_read(&name);
    *timer = (sill_timer){
        .key = address->key,
        .id = {name.at, name.left},
        .start = start,
        .end = end,
        .group = address->group,
    };
    return name.failed ? state_is_damaged("a timer", error) : SILL_OK;
}

sill_status alarm_read(sill_bytes value, struct alarm *alarm, sill_error *error)
{
    struct reader reader = reader_of(value);
    alarm->is_set = true;
    alarm->clock = (uint8_t)read_fixed(&reader, 1);
    alarm->time = ordered_number_read(&reader);
    return reader.failed || reader.left > 0 || alarm->clock >= CLOCK_COUNT
               ? state_is_damaged("a timer", error)
               : SILL_OK;
}

static sill_bytes alarm_write(const struct alarm *alarm, uint8_t to[ALARM_SIZE_MAX])
{
    to[0] = alarm->clock;
    return (sill_bytes){to, (size_t)(ordered_number_write(to + 1, alarm->time) - to)};
}

static bool changes_nothing(const struct timer_change *change)
{
    const struct alarm from = change->from;
    const struct alarm to = change->to;
    return from.is_set == to.is_set &&
           (!to.is_set || (from.clock == to.clock && from.time == to.time));
}

static sill_status write_index(sill_timers *timers, enum timer_index index,
                               const struct timer_change *changes, size_t count, sill_error *error)
{
    sill_op ops[TIMER_ROUND_MAX];
    uint8_t values[TIMER_ROUND_MAX][ALARM_SIZE_MAX];
    size_t used = 0;
    for (const struct timer_change *change = changes; change < changes + count; change++) {
        if (change->index == index && !changes_nothing(change)) {
            timer_fill_op(&ops[used], change->to.is_set ? SILL_OP_PUT : SILL_OP_DELETE,
                          &change->address);
            ops[used].value = alarm_write(&change->to, values[used]);
            used++;
        }
    }
    return used > 0 ? sill_table_apply(timers->indexes[index], ops, used, NULL, error) : SILL_OK;
}

static sill_status write_queue(sill_timers *timers, size_t clock,
                               const struct timer_change *changes, size_t count, sill_error *error)
{
    sill_op ops[2 * TIMER_ROUND_MAX];
    size_t used = 0;
    for (const struct timer_change *change = changes; change < changes + count; change++) {
        if (changes_nothing(change)) {
            continue;
        }
        if (change->from.is_set && change->from.clock == clock) {
            timer_fill_op(&ops[used], SILL_OP_DELETE, &change->address);
            ops[used++].address.time = change->from.time;
        }
        if (change->to.is_set && change->to.clock == clock) {
            timer_fill_op(&ops[used], SILL_OP_PUT, &change->address);
            ops[used++].address.time = change->to.time;
        }
    }
    return used > 0 ? sill_table_apply(timers->queues[clock], ops, used, NULL, error) : SILL_OK;
}

sill_status timers_write(sill_timers *timers, const struct timer_change *changes, size_t count,
                         sill_error *error)
{
    for (enum timer_index index = 0; index < INDEX_COUNT; index++) {
        TRY(write_index(timers, index, changes, count, error));
    }
    for (size_t clock = 0; clock < CLOCK_COUNT; clock++) {
        TRY(write_queue(timers, clock, changes, count, error));
    }
    return SILL_OK;
}
