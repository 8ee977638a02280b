/* Reading and writing the entries that window/timers.h lays out. */
#include "window/damage.h"
#include "window/timers.h"

enum {
    ALARM_SIZE = 9
};
#define SIGN_BIT ((uint64_t)1 << 63)

sill_address timer_address(const sill_timer *timer, uint8_t *name)
{
    store_be64(name, (uint64_t)timer->end ^ SIGN_BIT);
    store_be64(name + 8, (uint64_t)timer->start ^ SIGN_BIT);
    bytes_copy(name + TIMER_WINDOW_SIZE, timer->id);
    return (sill_address){
        .key = timer->key,
        .field = {name, TIMER_WINDOW_SIZE + timer->id.size},
        .time = timer_index_time(timer),
        .group = timer->group,
    };
}

sill_status timer_at(const sill_address *address, sill_timer *timer, sill_error *error)
{
    if (address->field.size < TIMER_WINDOW_SIZE) {
        return state_is_damaged("a timer", error);
    }
    const uint8_t *name = address->field.data;
    *timer = (sill_timer){
        .key = address->key,
        .id = {name + TIMER_WINDOW_SIZE, address->field.size - TIMER_WINDOW_SIZE},
        .start = (int64_t)(load_be64(name + 8) ^ SIGN_BIT),
        .end = (int64_t)(load_be64(name) ^ SIGN_BIT),
        .group = address->group,
    };
    return SILL_OK;
}

sill_status alarm_read(sill_bytes value, struct alarm *alarm, sill_error *error)
{
    const uint8_t *bytes = value.data;
    if (value.size != ALARM_SIZE || bytes[8] >= CLOCK_COUNT) {
        return state_is_damaged("a timer", error);
    }
    *alarm = (struct alarm){.is_set = true, .clock = bytes[8], .time = (int64_t)load_le64(bytes)};
    return SILL_OK;
}

static sill_bytes alarm_write(struct alarm alarm, uint8_t to[ALARM_SIZE])
{
    store_le64(to, (uint64_t)alarm.time);
    to[8] = alarm.clock;
    return (sill_bytes){to, ALARM_SIZE};
}

static bool changes_nothing(const struct timer_change *change)
{
    const struct alarm from = change->from;
    const struct alarm to = change->to;
    return from.is_set == to.is_set &&
           (!to.is_set || (from.clock == to.clock && from.time == to.time));
}

static sill_status write_index(sill_timers *timers, const struct timer_change *changes,
                               size_t count, size_t *written, sill_error *error)
{
    sill_op ops[TIMER_ROUND_MAX];
    uint8_t values[TIMER_ROUND_MAX][ALARM_SIZE];
    *written = 0;
    for (size_t i = 0; i < count; i++) {
        if (!changes_nothing(&changes[i])) {
            ops[(*written)++] = (sill_op){
                .address = changes[i].address,
                .value = alarm_write(changes[i].to, values[i]),
                .kind = changes[i].to.is_set ? SILL_OP_PUT : SILL_OP_DELETE,
            };
        }
    }
    return *written > 0 ? sill_table_apply(timers->index, ops, *written, NULL, error) : SILL_OK;
}

static sill_op queue_op(sill_op_kind kind, sill_address address, int64_t time)
{
    address.time = time;
    return (sill_op){.address = address, .kind = (uint16_t)kind};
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
            ops[used++] = queue_op(SILL_OP_DELETE, change->address, change->from.time);
        }
        if (change->to.is_set && change->to.clock == clock) {
            ops[used++] = queue_op(SILL_OP_PUT, change->address, change->to.time);
        }
    }
    return used > 0 ? sill_table_apply(timers->queues[clock], ops, used, NULL, error) : SILL_OK;
}

sill_status timers_write(sill_timers *timers, const struct timer_change *changes, size_t count,
                         sill_error *error)
{
    size_t written;
    TRY(write_index(timers, changes, count, &written, error));
    for (size_t clock = 0; written > 0 && clock < CLOCK_COUNT; clock++) {
        TRY(write_queue(timers, clock, changes, count, error));
    }
    return SILL_OK;
}
