/* A workload's whole input, made before anything is timed and laid out in columns, so that feeding
 * a store copies nothing. The same workload and seed always give the same events. */
#ifndef BENCH_EVENTS_H
#define BENCH_EVENTS_H

#include "workload.h"

enum event_kind {
    EVENT_WRITE,
    EVENT_LATE,   /* A write to a window that has fired. */
    EVENT_FETCH,  /* Of its key, in the slices that end with its window. */
    EVENT_BROWSE, /* Of its window, from its key on. */
};

struct events {
    size_t count;
    size_t key_size; /* Shorter keys are padded to it with zeros, and hold none themselves. */
    size_t value_size;
    uint8_t *keys;
    uint8_t *values;
    /* The start of each event's window, or 0 if there are none. For sessions it is the event's own
     * time, and for timers the time that it sets. */
    int64_t *times;
    uint8_t *kinds;        /* Each an event_kind. */
    uint32_t *key_numbers; /* Below the workload's `keys`. For the model; stores do not look. */
};

/* The preload, followed by the events to be timed. */
struct events events_make(const struct workload *workload, uint64_t seed);
/* Room for `count` events, all zeros. */
struct events events_allocate(const struct workload *workload, size_t count);
void events_free(struct events *events);

/* Copies the events of one kind into `room`, and returns the part of it that they fill. */
struct events events_select(const struct events *batch, enum event_kind kind,
                            const struct events *room);

/* Fills workload_key_size() bytes. */
void events_spell_key(const struct workload *workload, uint32_t key_number, uint8_t *key);

/* In a join, keys 2n and 2n + 1 are the two sides of one id. They differ in their last bit. */
static inline void events_spell_other_side(const uint8_t *key, uint8_t other[JOIN_KEY_SIZE])
{
    memcpy(other, key, JOIN_KEY_SIZE);
    other[JOIN_KEY_SIZE - 1] ^= 1;
}

static inline const uint8_t *events_key(const struct events *events, size_t index)
{
    return events->keys + index * events->key_size;
}

/* Without the padding. */
static inline size_t events_key_size(const struct events *events, size_t index)
{
    return strnlen((const char *)events_key(events, index), events->key_size);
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
    slice.keys += first * events->key_size;
    slice.values += first * events->value_size;
    slice.times += first;
    slice.kinds += first;
    slice.key_numbers += first;
    return slice;
}

#endif
