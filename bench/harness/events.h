/* A workload's whole input, made before anything is timed and laid out in columns, so that feeding
 * a store copies nothing. The same workload and seed always give the same events. */
#ifndef BENCH_EVENTS_H
#define BENCH_EVENTS_H

#include "workload.h"

struct events {
    size_t count;
    size_t value_size;
    uint8_t *keys; /* KEY_SIZE bytes each. */
    uint8_t *values;
    int64_t *windows;      /* The start of each event's window, or 0 if there are none. */
    uint32_t *key_numbers; /* Below the workload's `keys`. For the model; stores do not look. */
};

/* The preload, followed by the events to be timed. */
struct events events_make(const struct workload *workload, uint64_t seed);
void events_free(struct events *events);

void events_spell_key(uint32_t key_number, uint8_t key[KEY_SIZE]);

static inline const uint8_t *events_key(const struct events *events, size_t index)
{
    return events->keys + index * KEY_SIZE;
}

static inline const uint8_t *events_value(const struct events *events, size_t index)
{
    return events->values + index * events->value_size;
}

/* Borrows up to `count_max` events, starting at `first`. */
static inline struct events events_slice(const struct events *events, size_t first,
                                         size_t count_max)
{
    struct events slice = *events;
    slice.count = events->count - first < count_max ? events->count - first : count_max;
    slice.keys += first * KEY_SIZE;
    slice.values += first * events->value_size;
    slice.windows += first;
    slice.key_numbers += first;
    return slice;
}

#endif
