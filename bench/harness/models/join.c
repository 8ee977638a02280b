/* A join: each key has a chain through all of its events so far, and a probe walks all of it. */
#include "models.h"

struct join {
    const struct workload *workload;
    const struct events *events;
    /* Both hold an event's index plus one, or 0 for none. */
    uint32_t *newest;   /* By key number. */
    uint32_t *previous; /* By event. */
};

static void probe(const struct join *join, size_t index, struct digest *digest)
{
    const struct events *events = join->events;
    const int64_t last = events->times[index];
    const int64_t first = workload_first_slice(join->workload, last);
    const uint32_t other_side = events->key_numbers[index] ^ 1;
    for (uint32_t link = join->newest[other_side]; link != 0; link = join->previous[link - 1]) {
        const int64_t window = events->times[link - 1];
        if (window >= first && window <= last) {
            digest_add_sized(digest, window, events_key(events, link - 1), JOIN_KEY_SIZE,
                             index % BATCH_EVENTS, events_value(events, link - 1),
                             events->value_size);
        }
    }
}

struct expectation model_join(const struct workload *workload, const struct events *events)
{
    const struct join join = {
        .workload = workload,
        .events = events,
        .newest = pages_allocate(workload->keys + 1, sizeof(uint32_t)),
        .previous = pages_allocate(events->count, sizeof(uint32_t)),
    };
    const size_t last_window = (model_window_count(workload) - 1) * workload->window_events;
    const int64_t live_at_end = workload_first_slice(workload, (int64_t)last_window);
    struct expectation expectation = {0};
    for (size_t first = 0; first < events->count; first += BATCH_EVENTS) {
        const size_t end = first + events_slice(events, first, BATCH_EVENTS).count;
        for (size_t i = first; i < end; i++) {
            join.previous[i] = join.newest[events->key_numbers[i]];
            join.newest[events->key_numbers[i]] = (uint32_t)i + 1;
            if (events->times[i] >= live_at_end) {
                expectation.state_bytes += JOIN_KEY_SIZE + events->value_size;
            }
        }
        for (size_t i = first; i < end; i++) {
            probe(&join, i, &expectation.digest);
        }
    }
    pages_free(join.newest, workload->keys + 1, sizeof(uint32_t));
    pages_free(join.previous, events->count, sizeof(uint32_t));
    return expectation;
}
