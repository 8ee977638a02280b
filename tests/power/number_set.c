#include "power/number_set.h"

static uint64_t *slot_for(const struct number_set *set, uint64_t hash)
{
    size_t index = (hash >> 1) % set->capacity;
    while (set->slots[index] != 0 && set->slots[index] != hash) {
        index = (index + 1) % set->capacity;
    }
    return &set->slots[index];
}

static void grow(struct number_set *set)
{
    struct number_set larger = {.capacity = 2 * set->capacity + 1024, .count = set->count};
    larger.slots = zeros(larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < set->capacity; i++) {
        if (set->slots[i] != 0) {
            *slot_for(&larger, set->slots[i]) = set->slots[i];
        }
    }
    free(set->slots);
    *set = larger;
}

bool number_set_add(struct number_set *set, uint64_t hash)
{
    if (2 * set->count >= set->capacity) {
        grow(set);
    }
    hash |= 1; /* 0 is an empty slot. */
    uint64_t *slot = slot_for(set, hash);
    const bool is_new = *slot == 0;
    *slot = hash;
    set->count += is_new;
    return is_new;
}

void number_set_free(struct number_set *set)
{
    free(set->slots);
    *set = (struct number_set){0};
}
