/* A total (window/measures/total.h) of integers and decimals that fits in one word, as most do. Its
 * value is digits / 10^scale or, for a total of squares, digits / 100^scale.
 *
 *     bits 0-1    TOTAL_INTEGERS and TOTAL_REALS
 *     bits 2-7    the scale: the largest among the values
 *     bits 8-63   the digits, in two's complement */
#ifndef WINDOW_MEASURES_NARROW_TOTAL_H
#define WINDOW_MEASURES_NARROW_TOTAL_H

#include "window/measures/decimal.h"
#include "window/measures/total.h"

typedef int64_t narrow_total;

enum {
    NARROW_TOTAL_SIZE = 8,
    WIDENED_TOTAL_SIZE_MAX = TOTAL_HEADER_SIZE + 3 * 8,

    NARROW_FLAGS = TOTAL_INTEGERS | TOTAL_REALS,
    NARROW_SCALE_SHIFT = 2,
    NARROW_DIGITS_SHIFT = 8,
    NARROW_DIGITS_UNIT = 1 << NARROW_DIGITS_SHIFT,
};

static inline narrow_total narrow_total_at(const uint8_t *at)
{
    return (narrow_total)load_le64(at);
}

static inline uint32_t narrow_scale(narrow_total total)
{
    return (uint8_t)total >> NARROW_SCALE_SHIFT;
}

static inline int64_t narrow_digits(narrow_total total)
{
    return total >> NARROW_DIGITS_SHIFT;
}

static inline bool narrow_total_is_sound(narrow_total total)
{
    return narrow_scale(total) <= SILL_DECIMAL_SCALE_MAX;
}

/* This and the next two return false if the result does not fit. */
static inline bool narrow_total_make(int64_t digits, uint32_t scale, int64_t flags,
                                     narrow_total *total)
{
    const bool overflows = __builtin_mul_overflow(digits, NARROW_DIGITS_UNIT, total);
    *total |= scale << NARROW_SCALE_SHIFT | flags;
    return !overflows;
}

/* Of one value to the power of 1 or 2. */
static inline bool narrow_total_of(sill_value value, int power, narrow_total *total)
{
    if (value.type == SILL_VALUE_MISSING || value.type == SILL_VALUE_REAL) {
        *total = 0;
        return value.type == SILL_VALUE_MISSING;
    }
    int64_t digits = value.integer;
    if (power == 2 && __builtin_mul_overflow(digits, digits, &digits)) {
        return false;
    }
    return value.type == SILL_VALUE_DECIMAL
               ? narrow_total_make(digits, value.size, TOTAL_REALS, total)
               : narrow_total_make(digits, 0, TOTAL_INTEGERS, total);
}

static inline bool narrow_total_add(narrow_total a, narrow_total b, int power, narrow_total *sum)
{
    if (narrow_scale(a) == narrow_scale(b)) {
        return !__builtin_add_overflow(a | (b & NARROW_FLAGS), b & -NARROW_DIGITS_UNIT, sum);
    }
    const narrow_total fine = narrow_scale(a) > narrow_scale(b) ? a : b;
    const narrow_total coarse = narrow_scale(a) > narrow_scale(b) ? b : a;
    const uint64_t factor = power_of_ten(narrow_scale(fine) - narrow_scale(coarse));
    int64_t addend = coarse & -NARROW_DIGITS_UNIT;
    return !__builtin_mul_overflow(addend, (int64_t)factor, &addend) &&
           (power == 1 || !__builtin_mul_overflow(addend, (int64_t)factor, &addend)) &&
           !__builtin_add_overflow(fine | (coarse & NARROW_FLAGS), addend, sum);
}

/* Writes it as a total, given WIDENED_TOTAL_SIZE_MAX bytes, and returns the end of that. */
uint8_t *narrow_total_widen(narrow_total total, int power, bool scaled, uint8_t *to);

/* The same results as those of window/measures/total.h. */
sill_result narrow_total_sum(narrow_total sum);
sill_result narrow_total_mean(narrow_total sum, uint32_t count);
sill_result narrow_total_variance(narrow_total sum, narrow_total squares, uint32_t count);
sill_result narrow_total_stddev(narrow_total sum, narrow_total squares, uint32_t count);

#endif
