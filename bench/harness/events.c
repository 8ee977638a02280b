#include "events.h"

#include "fail.h"
#include "pages.h"
#include "random.h"

#include <stdbool.h>

#define OUT_OF_ORDER_SHARE 0.1

/* Hexadecimal ids, scrambled so that popular keys are not neighbours in any store's order. */
void events_spell_key(uint32_t key_number, uint8_t key[KEY_SIZE])
{
    uint64_t id = random_scramble((uint64_t)key_number + 1);
    for (size_t digit = 0; digit < KEY_SIZE; digit++) {
        key[digit] = (uint8_t) "0123456789abcdef"[id & 15];
        id >>= 4;
    }
}

static size_t draw_key(const struct workload *workload, struct random *random)
{
    size_t first = 0;
    if (workload->hot_key_share > 0) {
        if (workload->keys == 1 || random_fraction(random) < workload->hot_key_share) {
            return 0;
        }
        first = 1;
    }
    if (workload->zipf_exponent > 0) {
        return first + random_zipf(random, workload->keys - first, workload->zipf_exponent);
    }
    return first + random_below(random, workload->keys - first);
}

static int64_t draw_window(const struct workload *workload, size_t position, struct random *random)
{
    if (workload->window_events == 0) {
        return 0;
    }
    size_t time = position;
    if (random_fraction(random) < OUT_OF_ORDER_SHARE) {
        const size_t delay = random_below(random, workload_delay(workload) + 1);
        time = delay < position ? position - delay : 0;
    }
    return (int64_t)(time - time % workload->window_events);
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
    value[noise_size] = 1;
}

struct events events_make(const struct workload *workload, uint64_t seed)
{
    if (workload->keys > UINT32_MAX) {
        bench_fail("%s: %zu keys are more than 32 bits can number", workload->name, workload->keys);
    }
    const size_t preloaded = workload->preloaded_keys;
    const size_t count = preloaded + workload->events;
    const struct events events = {
        .count = count,
        .value_size = workload->value_size,
        .keys = pages_allocate(count, KEY_SIZE),
        .values = pages_allocate(count, workload->value_size),
        .windows = pages_allocate(count, sizeof(int64_t)),
        .key_numbers = pages_allocate(count, sizeof(uint32_t)),
    };
    struct random random = {seed};
    for (size_t i = 0; i < count; i++) {
        const bool preload = i < preloaded;
        events.key_numbers[i] = (uint32_t)(preload ? i : draw_key(workload, &random));
        events.windows[i] = preload ? 0 : draw_window(workload, i - preloaded, &random);
        events_spell_key(events.key_numbers[i], events.keys + i * KEY_SIZE);
        draw_value(events.values + i * events.value_size, events.value_size, &random);
    }
    return events;
}

void events_free(struct events *events)
{
    pages_free(events->keys, events->count, KEY_SIZE);
    pages_free(events->values, events->count, events->value_size);
    pages_free(events->windows, events->count, sizeof(int64_t));
    pages_free(events->key_numbers, events->count, sizeof(uint32_t));
    *events = (struct events){0};
}
