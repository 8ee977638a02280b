/* Draws the keys, times and values of a stream. */
#include "events.h"

#include "fail.h"
#include "pages.h"
#include "random.h"

#include <stdbool.h>

#define QUERY_AGE_EXPONENT 0.99

struct draw {
    size_t key_number;
    size_t time;
    enum event_kind kind;
};

/* An event that will join two sessions, to be sent once the stream has reached `position`. */
struct bridge {
    size_t position;
    struct draw draw;
};

struct maker {
    const struct workload *workload;
    struct random random;
    /* For sessions. */
    size_t *latest_times; /* By key number; 0 for none. */
    struct bridge *bridges;
    size_t bridges_planned;
    size_t bridges_sent;
};

/* Draws no number for a share of 0, so that one kind of event does not disturb the others. */
static bool draw_chance(struct maker *maker, double share)
{
    return share > 0 && random_fraction(&maker->random) < share;
}

static size_t draw_rank(struct maker *maker, size_t keys)
{
    const struct workload *workload = maker->workload;
    size_t first = 0;
    if (workload->hot_key_share > 0) {
        if (keys == 1 || draw_chance(maker, workload->hot_key_share)) {
            return 0;
        }
        first = 1;
    }
    if (workload->zipf_exponent > 0) {
        return first + random_zipf(&maker->random, keys - first, workload->zipf_exponent);
    }
    return first + random_below(&maker->random, keys - first);
}

/* A moving set passes over all the keys once. New keys enter it as the most popular. */
static size_t draw_key(struct maker *maker, size_t position)
{
    const struct workload *workload = maker->workload;
    if (workload->moving_keys == 0 || workload->moving_keys >= workload->keys) {
        return draw_rank(maker, workload->keys);
    }
    const size_t moved = (workload->keys - workload->moving_keys) * position / workload->events;
    return moved + workload->moving_keys - 1 - draw_rank(maker, workload->moving_keys);
}

static size_t draw_time(struct maker *maker, size_t position)
{
    if (!draw_chance(maker, maker->workload->out_of_order_share)) {
        return position;
    }
    const size_t delay = random_below(&maker->random, workload_delay(maker->workload) + 1);
    return delay < position ? position - delay : 0;
}

/* Moves the event into a window that had fired, and was still kept, when its batch began. */
static void make_late(struct maker *maker, size_t position, struct draw *draw)
{
    const struct workload *workload = maker->workload;
    const int64_t watermark = workload_watermark(workload, position - position % BATCH_EVENTS);
    const size_t fired = watermark > 0 ? (size_t)watermark / workload->window_events : 0;
    const size_t kept = fired < workload->kept_windows ? fired : workload->kept_windows;
    if (kept > 0) {
        draw->time = (fired - 1 - random_below(&maker->random, kept)) * workload->window_events;
        draw->kind = EVENT_LATE;
    }
}

/* Queries reach over all of the history, and most often into its newest windows. */
static void make_query(struct maker *maker, struct draw *draw)
{
    const struct workload *workload = maker->workload;
    const double browse_chance =
        workload->browse_share / (workload->fetch_share + workload->browse_share);
    const size_t windows = draw->time / workload->window_events + 1;
    const size_t age = random_zipf(&maker->random, windows, QUERY_AGE_EXPONENT);
    draw->time -= age * workload->window_events;
    draw->kind = draw_chance(maker, browse_chance) ? EVENT_BROWSE : EVENT_FETCH;
}

static struct draw draw_event(struct maker *maker, size_t position)
{
    const struct workload *workload = maker->workload;
    struct draw draw = {.key_number = draw_key(maker, position)};
    if (workload->window_events == 0) {
        return draw;
    }
    draw.time = draw_time(maker, position);
    if (workload->access == ACCESS_SESSIONS) {
        return draw;
    }
    if (workload->access == ACCESS_TIMERS) {
        draw.time += workload->window_events;
        return draw;
    }
    draw.time -= draw.time % workload->window_events;
    if (draw_chance(maker, workload->late_share)) {
        make_late(maker, position, &draw);
    } else if (draw_chance(maker, workload->fetch_share + workload->browse_share)) {
        make_query(maker, &draw);
    }
    return draw;
}

/* An event that starts a session less than two gaps after the key's last event can be bridged by
 * one halfway between them. That is sent an eighth of a gap later, if it would still be in time. */
static void plan_bridge(struct maker *maker, size_t position, const struct draw *draw)
{
    const struct workload *workload = maker->workload;
    const size_t gap = workload->window_events;
    const size_t latest = maker->latest_times[draw->key_number];
    if (latest == 0 || draw->time < latest + gap || draw->time + 2 > latest + 2 * gap ||
        (double)maker->bridges_planned >= workload->bridge_share * (double)position) {
        return;
    }
    const struct bridge bridge = {
        .position = position + 1 + gap / 8,
        .draw = {.key_number = draw->key_number, .time = (latest + draw->time) / 2},
    };
    if (bridge.position - bridge.draw.time <= workload_delay(workload)) {
        maker->bridges[maker->bridges_planned++] = bridge;
    }
}

static struct draw draw_session_event(struct maker *maker, size_t position)
{
    if (maker->bridges_sent < maker->bridges_planned &&
        maker->bridges[maker->bridges_sent].position == position) {
        return maker->bridges[maker->bridges_sent++].draw;
    }
    const struct draw draw = draw_event(maker, position);
    plan_bridge(maker, position, &draw);
    if (draw.time > maker->latest_times[draw.key_number]) {
        maker->latest_times[draw.key_number] = draw.time;
    }
    return draw;
}

static struct draw draw_any(struct maker *maker, size_t index)
{
    const struct workload *workload = maker->workload;
    if (index >= workload->preloaded_keys) {
        const size_t position = index - workload->preloaded_keys;
        return workload->access == ACCESS_SESSIONS ? draw_session_event(maker, position)
                                                   : draw_event(maker, position);
    }
    /* Preloaded timers fall due evenly over the first timeout. */
    const size_t timeout = workload->access == ACCESS_TIMERS ? workload->window_events : 0;
    return (struct draw){.key_number = index, .time = index * timeout / workload->preloaded_keys};
}

/* Half noise, then a count of one, then the zeros that `value` came with: it compresses to about
 * half, and so does a sum of such values. */
static void draw_value(uint8_t *value, size_t size, struct random *random)
{
    const size_t noise_size = size / 2;
    for (size_t offset = 0; offset < noise_size; offset += sizeof(uint64_t)) {
        const uint64_t noise = random_next(random);
        const size_t left = noise_size - offset;
        memcpy(value + offset, &noise, left < sizeof noise ? left : sizeof noise);
    }
    if (size > 0) {
        value[noise_size] = 1;
    }
}

struct events events_make(const struct workload *workload, uint64_t seed)
{
    const size_t count = workload->preloaded_keys + workload->events;
    if (workload->keys > UINT32_MAX || count >= UINT32_MAX) {
        bench_fail("%s: %zu keys or %zu events are more than 32 bits can number", workload->name,
                   workload->keys, count);
    }
    const struct events events = events_allocate(workload, count);
    struct maker maker = {.workload = workload, .random = {seed}};
    if (workload->access == ACCESS_SESSIONS) {
        maker.latest_times = pages_allocate(workload->keys, sizeof *maker.latest_times);
        maker.bridges = pages_allocate(count, sizeof *maker.bridges);
    }
    for (size_t i = 0; i < count; i++) {
        const struct draw draw = draw_any(&maker, i);
        events.key_numbers[i] = (uint32_t)draw.key_number;
        events.times[i] = (int64_t)draw.time;
        events.kinds[i] = (uint8_t)draw.kind;
        events_spell_key(workload, events.key_numbers[i], events.keys + i * events.key_size);
        draw_value(events.values + i * events.value_size, events.value_size, &maker.random);
    }
    pages_free(maker.latest_times, workload->keys, sizeof *maker.latest_times);
    pages_free(maker.bridges, count, sizeof *maker.bridges);
    return events;
}
