#include "events.h"

#include "pages.h"
#include "random.h"

static void spell_digits(uint64_t id, uint8_t *digits, size_t count)
{
    for (size_t digit = 0; digit < count; digit++) {
        digits[digit] = (uint8_t) "0123456789abcdef"[id & 15];
        id >>= 4;
    }
}

/* Seven letters of five bits each, and the side. An odd factor keeps different ids apart. */
static void spell_join_key(uint32_t key_number, uint8_t *key)
{
    uint64_t id = (key_number / 2) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t letter = JOIN_KEY_SIZE - 1; letter-- > 0; id >>= 5) {
        key[letter] = (uint8_t)('@' + (id & 31));
    }
    key[JOIN_KEY_SIZE - 1] = (uint8_t)('0' + key_number % 2);
}

/* Paths, as metrics have: a prefix that many share, the id, and a tail of any length. */
static void spell_history_key(uint64_t id, uint8_t *key)
{
    static const char tail[] = "/requests/latency/by-route/and-by-status";
    const uint64_t noise = random_scramble(id);
    const size_t tail_size = noise % (HISTORY_KEY_SIZE_MAX - HISTORY_KEY_SIZE_MIN + 1);
    memset(key, 0, HISTORY_KEY_SIZE_MAX);
    memcpy(key, "tenant?/", sizeof "tenant?/");
    spell_digits(noise >> 60, key + strlen("tenant"), 1);
    spell_digits(id, key + HISTORY_KEY_SIZE_MIN - KEY_SIZE, KEY_SIZE);
    memcpy(key + HISTORY_KEY_SIZE_MIN, tail, tail_size);
}

/* Ids are scrambled, so that popular keys are not neighbours in any store's order. */
void events_spell_key(const struct workload *workload, uint32_t key_number, uint8_t *key)
{
    const uint64_t id = random_scramble((uint64_t)key_number + 1);
    if (workload->access == ACCESS_JOIN) {
        spell_join_key(key_number, key);
    } else if (workload->access == ACCESS_HISTORY) {
        spell_history_key(id, key);
    } else {
        spell_digits(id, key, KEY_SIZE);
    }
}

struct events events_allocate(const struct workload *workload, size_t count)
{
    return (struct events){
        .count = count,
        .key_size = workload_key_size(workload),
        .value_size = workload->value_size,
        .keys = pages_allocate(count, workload_key_size(workload)),
        .values = pages_allocate(count, workload->value_size),
        .times = pages_allocate(count, sizeof(int64_t)),
        .kinds = pages_allocate(count, sizeof(uint8_t)),
        .key_numbers = pages_allocate(count, sizeof(uint32_t)),
    };
}

void events_free(struct events *events)
{
    pages_free(events->keys, events->count, events->key_size);
    pages_free(events->values, events->count, events->value_size);
    pages_free(events->times, events->count, sizeof(int64_t));
    pages_free(events->kinds, events->count, sizeof(uint8_t));
    pages_free(events->key_numbers, events->count, sizeof(uint32_t));
    *events = (struct events){0};
}

struct events events_select(const struct events *batch, enum event_kind kind,
                            const struct events *room)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->kinds[i] != kind) {
            continue;
        }
        memcpy(room->keys + count * room->key_size, events_key(batch, i), room->key_size);
        memcpy(room->values + count * room->value_size, events_value(batch, i), room->value_size);
        room->times[count] = batch->times[i];
        room->kinds[count] = (uint8_t)kind;
        room->key_numbers[count++] = batch->key_numbers[i];
    }
    return events_slice(room, 0, count);
}
