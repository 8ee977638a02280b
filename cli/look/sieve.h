/* Finds the heavy keys among any number of them, in fixed memory, by their hashes alone.
 *
 * This is Misra and Gries's summary. Whenever it is full, all keys lose the median credit, and
 * those left with none go, unless they are among the heaviest. So a key's weight can be too low,
 * but by no more than `forgotten`, which is at most about a hundred-thousandth of all the weight.
 */
#ifndef CLI_SIEVE_H
#define CLI_SIEVE_H

#include <stdint.h>

#include "common/text.h"

struct grain {
    uint64_t hash;
    uint64_t weight; /* 0 in an empty slot. */
    uint64_t credit;
};

struct sieve {
    struct grain *grains;
    size_t capacity;
    size_t count;
    uint64_t forgotten;
};

/* Ends with sieve_free(). */
struct sieve sieve_new(uint64_t keys_max);
void sieve_free(struct sieve *sieve);

void sieve_add(struct sieve *sieve, uint64_t hash, uint64_t weight);

/* Keeps only the heaviest, as the first `count` grains. Returns the most that any other key can
 * weigh. Nothing can be added afterwards. */
uint64_t sieve_keep(struct sieve *sieve, size_t count_max);
/* Among those kept. Returns `count` if it is not. */
size_t sieve_find(const struct sieve *sieve, uint64_t hash);

#endif
