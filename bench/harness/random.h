/* Seeded random numbers: SplitMix64, and Zipf's law on top of it. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state; /* Start it at the seed. */
};

/* A bijection that makes neighbouring numbers look unrelated. */
uint64_t random_scramble(uint64_t number);

uint64_t random_next(struct random *random);
/* Uniform in [0, 1). */
double random_fraction(struct random *random);
/* Uniform in [0, limit). */
size_t random_below(struct random *random, size_t limit);
/* In [0, limit), with `n` drawn in proportion to 1 / (n + 1)^exponent. The exponent is below 1. */
size_t random_zipf(struct random *random, size_t limit, double exponent);

#endif
