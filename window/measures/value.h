/* The values that go into the built-in measures, and the results that come out. */
#ifndef WINDOW_MEASURES_VALUE_H
#define WINDOW_MEASURES_VALUE_H

#include <math.h> /* For its macros only. */

#include "base/bytes.h"
#include "base/compiler.h"
#include "sill/aggregate.h"
#include "window/measures/decimal.h"

static inline bool column_read(sill_bytes input, size_t column, sill_value *value)
{
    if (column >= input.size / sizeof *value) {
        return false;
    }
    memcpy(value, (const uint8_t *)input.data + column * sizeof *value, sizeof *value);
    return true;
}

/* Gives NaN and zero one form each, and makes a decimal a real. Returns false for no number. */
static inline bool value_normalize(sill_value *value)
{
    if (value->type == SILL_VALUE_INTEGER) {
        return true;
    }
    if (value->type == SILL_VALUE_REAL && !isnan(value->real)) {
        value->real = value->real == 0 ? 0.0 : value->real;
        return true;
    }
    if (value->type == SILL_VALUE_DECIMAL && value->size <= SILL_DECIMAL_SCALE_MAX) {
        const double nearest = decimal_round(value->integer, value->size);
        *value = (sill_value){.type = SILL_VALUE_REAL, .real = nearest};
        return true;
    }
    const bool known = value->type <= SILL_VALUE_REAL;
    *value = (sill_value){.type = SILL_VALUE_MISSING};
    return known;
}

/* Converting the integer to a double would round it, and make unequal values equal. */
static inline int integer_compare_to_real(int64_t integer, double real)
{
    if (!(real >= -0x1p63 && real < 0x1p63)) {
        return real > 0 ? -1 : 1;
    }
    const int64_t whole = (int64_t)real;
    return integer != whole ? COMPARE(integer, whole) : COMPARE((double)whole, real);
}

/* Neither may be missing. */
static inline int value_compare(sill_value a, sill_value b)
{
    if (a.type == b.type) {
        return a.type == SILL_VALUE_INTEGER ? COMPARE(a.integer, b.integer)
                                            : COMPARE(a.real, b.real);
    }
    return a.type == SILL_VALUE_INTEGER ? integer_compare_to_real(a.integer, b.real)
                                        : -integer_compare_to_real(b.integer, a.real);
}

static inline sill_result result_missing(void)
{
    return (sill_result){.type = SILL_VALUE_MISSING};
}

static inline sill_result result_integer(int128 integer)
{
    const int64_t low = (int64_t)integer;
    return (sill_result){
        .type = SILL_VALUE_INTEGER,
        .integer = low,
        .high = (int64_t)(integer >> 64),
        .real = integer == low ? (double)low : (double)integer,
    };
}

static inline sill_result result_real(double real)
{
    return (sill_result){.type = SILL_VALUE_REAL, .real = real};
}

static inline sill_result result_of_value(sill_value value)
{
    if (value.type == SILL_VALUE_INTEGER) {
        return result_integer(value.integer);
    }
    return value.type == SILL_VALUE_REAL ? result_real(value.real) : result_missing();
}

#endif
