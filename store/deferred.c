#include "store/deferred.h"

enum {
    SAMPLE_COUNT = 32,
    PREFETCH_DISTANCE = 16
};

static int64_t time_at(const struct hot *hot, size_t index)
{
    return hot_entry(hot, hot->entries[index])->time;
}

/* The earliest of a sample. Enough entries lie before it to pay for the pass that finds them.
 * It leaves out the newest, which may be the only one that is due, call after call. */
static int64_t pick_near_time(const struct hot *hot, size_t start)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const int64_t time =
            time_at(hot, start + (hot->count - start) * (2 * i + 1) / SAMPLE_COUNT / 2);
        earliest = time < earliest ? time : earliest;
    }
    return earliest;
}

size_t deferred_sift(struct hot *hot, size_t start, int64_t time_last)
{
    struct deferred *deferred = &hot->deferred;
    if (hot->order != TIME_MAJOR || time_last >= hot->time_last) {
        deferred->count = 0;
        return hot->count;
    }
    if (deferred->count > 0 && time_last >= deferred->time_first) {
        *deferred = (struct deferred){.time_near = pick_near_time(hot, start)};
    }
    const int64_t time_taken = time_last > deferred->time_near ? time_last : deferred->time_near;
    int64_t time_first = deferred->count > 0 ? deferred->time_first : INT64_MAX;
    size_t end = start;
    for (size_t i = start + deferred->count; i < hot->count; i++) {
        if (i + PREFETCH_DISTANCE < hot->count) {
            prefetch(hot_entry(hot, hot->entries[i + PREFETCH_DISTANCE]));
        }
        const int64_t time = time_at(hot, i);
        if (time <= time_taken) {
            const uint32_t taken = hot->entries[i];
            hot->entries[i] = hot->entries[end];
            hot->entries[end++] = taken;
        } else if (time < time_first) {
            time_first = time;
        }
    }
    deferred->count = hot->count - end;
    deferred->time_first = time_first;
    return end;
}
