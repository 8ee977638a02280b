/* Long binary fractions, for working out a mean or a variance with a single rounding at the end.
 * They live on the stack, and have room for the product of any two totals
 * (window/measures/total.h). */
#ifndef WINDOW_MEASURES_EXACT_H
#define WINDOW_MEASURES_EXACT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

enum {
    EXACT_LIMBS_MAX = 152
};

/* The sum of limbs[i] * 2^(64 * (low + i)). It is never negative. */
struct exact {
    int low;
    int count;
    bool truncated; /* The true number is larger, by less than one unit of limbs[0]. */
    uint64_t limbs[EXACT_LIMBS_MAX];
};

/* The limb that weighs 2^(64 * position), stored or not. */
uint64_t exact_limb(const struct exact *number, int position);
void exact_set(struct exact *number, uint128 value);
void exact_multiply(struct exact *product, const struct exact *a, const struct exact *b);
/* Returns false if `b` is larger than `a`. */
bool exact_subtract(struct exact *difference, const struct exact *a, const struct exact *b);
/* Divides by each of up to four divisors, and keeps at least 64 bits for each. */
void exact_divide(struct exact *number, const uint64_t *divisors, int count);

/* The nearest double, with ties to even. */
double exact_round(const struct exact *number);
double exact_square_root(const struct exact *number);

#endif
