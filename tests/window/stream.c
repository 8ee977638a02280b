#include "stream.h"

#include <stdlib.h>

enum {
    KEYS_MAX = 300,
    SIZE_LIMIT = 40,
};

sill_trigger random_trigger(enum trigger_kind kind, uint64_t *random)
{
    sill_trigger trigger = {0};
    trigger.count = kind == BY_COUNT || kind == BY_ALL ? 1 + test_random_below(random, 5) : 0;
    trigger.delay = kind == BY_DELAY || kind == BY_ALL ? 1 + random_below(random, 30) : 0;
    trigger.period = kind == BY_PERIOD || kind == BY_ALL ? 1 + random_below(random, 30) : 0;
    return trigger;
}

sill_windows_options random_options(sill_window_kind kind, uint64_t *random)
{
    const int64_t latenesses[] = {0, 0, 1, 7, 40, SILL_TIME_END};
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = kind;
    options.lateness = latenesses[random_below(random, 6)];
    options.aggregate = random_below(random, 3) == 0 ? &concatenation : NULL;
    if (kind == SILL_WINDOW_TUMBLING || kind == SILL_WINDOW_SLIDING) {
        options.size = 1 + random_below(random, SIZE_LIMIT);
        options.offset = (int64_t)test_random(random);
    }
    if (kind == SILL_WINDOW_SLIDING) {
        options.slide = 2 + random_below(random, random_below(random, 3) > 0 ? 6 : SIZE_LIMIT);
    }
    if (kind == SILL_WINDOW_SESSION) {
        options.gap = 1 + random_below(random, random_below(random, 2) ? 4 : SIZE_LIMIT);
        options.flags = (uint32_t)random_below(random, 8);
    }
    return options;
}

sill_windows_options random_long_slide(uint64_t *random)
{
    sill_windows_options options = random_options(SILL_WINDOW_SLIDING, random);
    options.aggregate = NULL;
    options.slide = 1 + random_below(random, 2);
    options.size = 16 * options.slide + random_below(random, 20);
    return options;
}

/* A calendar whose days have 7 to 9 units. */
static int64_t midnight(wide day)
{
    return saturate(8 * day + (day % 3 == 0));
}

static int compare_windows(const void *left, const void *right)
{
    const sill_window *a = left;
    const sill_window *b = right;
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end)
                            : (a->start > b->start) - (a->start < b->start);
}

/* Lists the day of `time` and each run of `days` days that holds it, and returns how many. */
static size_t list_days(int64_t time, int64_t days, sill_window *windows)
{
    wide day = time / 8 - 2;
    while (midnight(day + 1) <= time && midnight(day + 1) < INT64_MAX) {
        day++;
    }
    size_t count = 0;
    windows[count++] = (sill_window){midnight(day), midnight(day + 1)};
    for (wide first = day - days + 1; first <= day; first++) {
        windows[count] = (sill_window){midnight(first), midnight(first + days)};
        count += compare_windows(&windows[count], &windows[0]) != 0;
    }
    qsort(windows, count, sizeof *windows, compare_windows);
    return count;
}

/* Times drift up from near one limit, zero or the other limit, with some disorder and some gaps.
 * Long keys make the state outgrow a small budget. */
void stream_fill(struct stream *stream, sill_window_kind kind, uint32_t group_count,
                 uint64_t *random)
{
    const int64_t origins[] = {INT64_MIN, -200, INT64_MAX - (int64_t)stream->count * 2 / 5};
    const int64_t key_count = 1 + random_below(random, random_below(random, 2) ? KEYS_MAX : 5);
    const int64_t disorder = 1 + random_below(random, 60);
    const int64_t delay = random_below(random, 40);
    const int64_t watermark_period = 1 + random_below(random, random_below(random, 2) ? 3 : 200);
    const int64_t days = 1 + random_below(random, DAYS_MAX);
    wide now = origins[random_below(random, 3)];
    for (size_t i = 0; i < stream->count; i++) {
        now += random_below(random, 500) == 0 ? 100 : random_below(random, 4) == 0;
        const uint64_t key = (uint64_t)random_below(random, key_count);
        stream->values[i].type = SILL_VALUE_INTEGER;
        stream->values[i].integer = random_below(random, 2000000) - 1000000;
        sill_event *event = &stream->events[i];
        event->key = test_noise(key, key % 2 == 0 ? key / 2 : 30 * key);
        event->group = (uint32_t)(key % group_count);
        event->input = (sill_bytes){&stream->values[i], sizeof(sill_value)};
        event->time = saturate(now - random_below(random, disorder));
        event->watermark = saturate(now - delay - random_below(random, 3));
        event->flags = random_below(random, watermark_period) == 0 ? SILL_EVENT_WATERMARK : 0;
        event->flags |= random_below(random, 3) == 0 ? SILL_EVENT_BUNDLED : 0;
        if (kind == SILL_WINDOW_GIVEN && random_below(random, 20) > 0) {
            event->windows = stream->windows[i];
            event->window_count = list_days(event->time, days, stream->windows[i]);
        }
    }
    stream->events[stream->count - 1].flags = SILL_EVENT_WATERMARK;
    stream->events[stream->count - 1].watermark = SILL_TIME_END;
}
