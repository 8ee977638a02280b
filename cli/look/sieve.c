#include "sieve.h"

#include <stdlib.h>

enum {
    CAPACITY_MIN = 16,
    CAPACITY_MAX = 1 << 18,
    SAMPLE_SIZE = 1024
};

struct sieve sieve_new(uint64_t keys_max)
{
    size_t capacity = CAPACITY_MIN;
    while (capacity < CAPACITY_MAX && capacity / 2 < keys_max) {
        capacity *= 2;
    }
    return (struct sieve){.grains = allocate(capacity, sizeof(struct grain)), .capacity = capacity};
}

void sieve_free(struct sieve *sieve)
{
    free(sieve->grains);
}

static int heaviest_first(const void *a, const void *b)
{
    const uint64_t left = ((const struct grain *)a)->weight;
    const uint64_t right = ((const struct grain *)b)->weight;
    return (left < right) - (left > right);
}

static int by_hash(const void *a, const void *b)
{
    const uint64_t left = ((const struct grain *)a)->hash;
    const uint64_t right = ((const struct grain *)b)->hash;
    return (left > right) - (left < right);
}

static struct grain *slot_for(const struct sieve *sieve, uint64_t hash)
{
    size_t at = hash & (sieve->capacity - 1);
    while (sieve->grains[at].weight > 0 && sieve->grains[at].hash != hash) {
        at = (at + 1) & (sieve->capacity - 1);
    }
    return &sieve->grains[at];
}

static int most_credit_first(const void *a, const void *b)
{
    const uint64_t left = ((const struct grain *)a)->credit;
    const uint64_t right = ((const struct grain *)b)->credit;
    return (left < right) - (left > right);
}

/* The median credit, and the weight that an eighth exceed. Grains lie in the order of their hashes,
 * so the first ones are a fair sample. */
static struct grain thresholds(const struct sieve *sieve)
{
    struct grain sample[SAMPLE_SIZE];
    size_t count = 0;
    for (size_t i = 0; i < sieve->capacity && count < SAMPLE_SIZE; i++) {
        sample[count] = sieve->grains[i];
        count += sample[count].weight > 0;
    }
    qsort(sample, count, sizeof *sample, heaviest_first);
    const uint64_t weight = sample[count / 8].weight;
    qsort(sample, count, sizeof *sample, most_credit_first);
    return (struct grain){.weight = weight, .credit = sample[count / 2].credit};
}

static void make_room(struct sieve *sieve)
{
    const struct grain least = thresholds(sieve);
    struct grain *old = sieve->grains;
    sieve->grains = allocate(sieve->capacity, sizeof *old);
    sieve->count = 0;
    sieve->forgotten += least.credit;
    for (size_t i = 0; i < sieve->capacity; i++) {
        struct grain grain = old[i];
        grain.credit = grain.credit > least.credit ? grain.credit - least.credit : 0;
        /* Some ties stay, or keys that are all alike would leave none to list. */
        if (grain.credit > 0 || grain.weight > least.weight ||
            (grain.weight == least.weight && i % 16 == 0)) {
            *slot_for(sieve, grain.hash) = grain;
            sieve->count++;
        }
    }
    free(old);
}

void sieve_add(struct sieve *sieve, uint64_t hash, uint64_t weight)
{
    if (weight == 0) {
        return;
    }
    struct grain *grain = slot_for(sieve, hash);
    sieve->count += grain->weight == 0;
    *grain = (struct grain){hash, grain->weight + weight, grain->credit + weight};
    if (sieve->count > sieve->capacity / 4 * 3) {
        make_room(sieve);
    }
}

uint64_t sieve_keep(struct sieve *sieve, size_t count_max)
{
    qsort(sieve->grains, sieve->capacity, sizeof(struct grain), heaviest_first);
    sieve->count = sieve->count < count_max ? sieve->count : count_max;
    const uint64_t next_weight = sieve->grains[sieve->count].weight;
    qsort(sieve->grains, sieve->count, sizeof(struct grain), by_hash);
    return next_weight + sieve->forgotten;
}

size_t sieve_find(const struct sieve *sieve, uint64_t hash)
{
    const struct grain wanted = {.hash = hash};
    const struct grain *found =
        bsearch(&wanted, sieve->grains, sieve->count, sizeof wanted, by_hash);
    return found != NULL ? (size_t)(found - sieve->grains) : sieve->count;
}
