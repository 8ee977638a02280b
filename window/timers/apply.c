/* Setting and deleting timers. A batch goes in rounds: look up each timer that the round names,
 * play its ops in memory, and write only the timers that came out different. */
#include "base/hash.h"
#include "window/common/buffers.h"
#include "window/common/shares.h"
#include "window/timers/timers.h"

enum {
    SLOT_COUNT = 4 * TIMER_ROUND_MAX
};

struct round {
    size_t count;
    struct timer_change changes[TIMER_ROUND_MAX]; /* One for each timer, however many its ops. */
    struct timer_change *change_of_op[TIMER_ROUND_MAX];
    uint8_t slots[SLOT_COUNT]; /* A hash table of indexes into `changes`, plus 1. */
};

static bool same_timer(const sill_address *a, const sill_address *b)
{
    return a->group == b->group && bytes_equal(a->key, b->key) && bytes_equal(a->field, b->field);
}

static struct timer_change *include_timer(struct round *round, const sill_timer *timer,
                                          sill_bytes name)
{
    struct timer_change *fresh = &round->changes[round->count];
    timer_change_init(fresh, timer, name);
    const uint64_t seed = hash_bytes(timer->id, (uint64_t)timer->end);
    size_t slot = hash_bytes(timer->key, seed) % SLOT_COUNT;
    for (; round->slots[slot] != 0; slot = (slot + 1) % SLOT_COUNT) {
        struct timer_change *change = &round->changes[round->slots[slot] - 1];
        if (same_timer(&change->address, &fresh->address)) {
            return change;
        }
    }
    round->slots[slot] = (uint8_t)++round->count;
    return fresh;
}

static sill_status gather(struct round *round, const sill_timer_op *ops, size_t count,
                          sill_buffer *names, sill_error *error)
{
    size_t names_size = 0;
    for (size_t i = 0; i < count; i++) {
        names_size += TIMER_WINDOW_SIZE_MAX + ops[i].timer.id.size;
    }
    TRY(reserve_more(names, names_size, error));

    round->count = 0;
    memset(round->slots, 0, sizeof round->slots);
    uint8_t *next = names->data;
    for (size_t i = 0; i < count; i++) {
        const sill_bytes name = timer_write_name(&ops[i].timer, next);
        next += name.size;
        round->change_of_op[i] = include_timer(round, &ops[i].timer, name);
    }
    return SILL_OK;
}

static sill_status look_up(sill_timers *timers, enum timer_index index, struct round *round,
                           sill_error *error)
{
    sill_op gets[TIMER_ROUND_MAX];
    struct timer_change *asking[TIMER_ROUND_MAX];
    size_t count = 0;
    for (size_t i = 0; i < round->count; i++) {
        if (round->changes[i].index == index) {
            asking[count] = &round->changes[i];
            timer_fill_op(&gets[count++], SILL_OP_GET, &round->changes[i].address);
        }
    }
    TRY(count > 0 ? sill_table_apply(timers->indexes[index], gets, count, &timers->results, error)
                  : SILL_OK);
    for (size_t i = 0; i < count; i++) {
        if (gets[i].status == SILL_OK) {
            TRY(alarm_read(gets[i].result, &asking[i]->from, error));
            asking[i]->to = asking[i]->from;
        }
    }
    return SILL_OK;
}

/* An event timer that its window would not live to see is refused now. Left in the queue, it would
 * fire or not according to the size of the watermark's steps. */
static bool can_fire(const sill_timer *timer, int64_t lateness, int64_t horizon)
{
    const bool outlives_window =
        timer->clock == SILL_CLOCK_EVENT && timer->time > (int128)timer->end + lateness;
    return !timer_has_window(timer) || (!outlives_window && timer->end > horizon);
}

static sill_status play(sill_timer_op *op, struct alarm *alarm, int64_t lateness, int64_t horizon)
{
    sill_timer *timer = &op->timer;
    if (op->kind == SILL_TIMER_SET_IF_ABSENT && alarm->is_set) {
        return SILL_EXISTS;
    }
    if (op->kind == SILL_TIMER_SET || op->kind == SILL_TIMER_SET_IF_ABSENT) {
        *alarm =
            (struct alarm){can_fire(timer, lateness, horizon), (uint8_t)timer->clock, timer->time};
        return alarm->is_set ? SILL_OK : SILL_EXPIRED;
    }
    if (!alarm->is_set) {
        return SILL_NOT_FOUND;
    }
    if (op->kind == SILL_TIMER_DELETE) {
        alarm->is_set = false;
    } else {
        timer->clock = alarm->clock;
        timer->time = alarm->time;
    }
    return SILL_OK;
}

/* `share` is the index's share for the last op, which is most often the only one. */
static sill_status apply_round(sill_timers *timers, sill_timer_op *ops, size_t count,
                               sill_share *share, sill_error *error)
{
    struct round round;
    TRY(gather(&round, ops, count, &timers->names, error));
    for (enum timer_index index = 0; index < INDEX_COUNT; index++) {
        TRY(look_up(timers, index, &round, error));
    }
    for (size_t i = 0; i < count; i++) {
        if (!groups_hold(share->groups, ops[i].timer.group)) {
            TRY(share_of_group(timers->indexes[INDEX_WINDOWED], ops[i].timer.group, share, NULL,
                               error));
        }
        ops[i].status = play(&ops[i], &round.change_of_op[i]->to, timers->lateness, share->horizon);
    }
    return timers_write(timers, round.changes, round.count, error);
}

sill_status timers_apply(sill_timers *timers, sill_timer_op *ops, size_t count, sill_error *error)
{
    sill_share share = SILL_SHARE_INIT;
    for (size_t done = 0; done < count; done += TIMER_ROUND_MAX) {
        TRY(apply_round(timers, ops + done, size_min(count - done, TIMER_ROUND_MAX), &share,
                        error));
    }
    return SILL_OK;
}
