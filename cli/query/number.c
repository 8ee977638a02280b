#include "number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    UINT64_DIGITS = 20,
    PLAIN_DIGITS_MAX = 18, /* So many always fit in an int64_t. */
    MANTISSA_BITS = 52,
    EXPONENT_BIAS = 1023
};

const char not_a_number[] = "is not a number";

/* Each is exact as a double too. */
static const uint64_t powers_of_ten[UINT64_DIGITS] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

/* The number digits / 10^scale. */
struct decimal {
    uint64_t digits;
    size_t scale;
};

/* What a numeral says. Digits that overflow leave UINT64_MAX. */
struct numeral {
    struct decimal decimal;
    bool negative;
    bool has_point;
    bool has_exponent;
};

/* One division of exact doubles rounds correctly, so this needs `digits` to be at most 2^53. */
static double decimal_to_double(struct decimal decimal)
{
    return (double)decimal.digits / (double)powers_of_ten[decimal.scale];
}

static inline size_t take_digits(const char **at, const char *end, uint64_t *digits)
{
    const char *const start = *at;
    for (; *at < end && is_digit(**at); ++*at) {
        const bool fits = *digits < powers_of_ten[UINT64_DIGITS - 2];
        *digits = fits ? *digits * 10 + (uint64_t)(**at - '0') : UINT64_MAX;
    }
    return (size_t)(*at - start);
}

static inline bool take_minus(const char **at, const char *end)
{
    const bool minus = *at < end && **at == '-';
    *at += minus || (*at < end && **at == '+');
    return minus;
}

static inline bool scan_numeral(struct slice text, struct numeral *numeral)
{
    const char *at = text.data;
    const char *const end = at + text.size;
    *numeral = (struct numeral){.negative = take_minus(&at, end)};
    const size_t whole_digits = take_digits(&at, end, &numeral->decimal.digits);
    if (at < end && *at == '.') {
        at++;
        numeral->has_point = true;
        numeral->decimal.scale = take_digits(&at, end, &numeral->decimal.digits);
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        numeral->has_exponent = true;
        (void)take_minus(&at, end);
        uint64_t exponent = 0;
        if (take_digits(&at, end, &exponent) == 0) {
            return false;
        }
    }
    return at == end && whole_digits + numeral->decimal.scale > 0;
}

bool number_is_missing(struct slice text)
{
    return text.size == 0 || slice_is(text, "NA") || slice_is(text, "NULL") ||
           slice_is(text, "null") || slice_is(text, "NaN");
}

static const char *parse_with_libc(struct slice text, double *real)
{
    char terminated[512];
    if (text.size >= sizeof terminated) {
        return "has too many digits";
    }
    memcpy(terminated, text.data, text.size);
    terminated[text.size] = '\0';
    *real = strtod(terminated, NULL);
    return isfinite(*real) ? NULL : "is too large for a double";
}

/* The commonest form: digits, and perhaps a minus sign. */
static inline bool parse_plain_integer(struct slice text, sill_value *value)
{
    const bool negative = text.size > 0 && text.data[0] == '-';
    if (text.size == negative || text.size > PLAIN_DIGITS_MAX) {
        return false;
    }
    int64_t digits = 0;
    for (size_t i = negative; i < text.size; i++) {
        if (!is_digit(text.data[i])) {
            return false;
        }
        digits = digits * 10 + (text.data[i] - '0');
    }
    *value = (sill_value){.type = SILL_VALUE_INTEGER, .integer = negative ? -digits : digits};
    return true;
}

static const char *parse_any_number(struct slice text, sill_value *value)
{
    text = slice_trim(text);
    struct numeral numeral;
    if (!scan_numeral(text, &numeral)) {
        *value = (sill_value){.type = SILL_VALUE_MISSING};
        return number_is_missing(text) ? NULL : not_a_number;
    }
    const uint64_t digits = numeral.decimal.digits;
    if (!numeral.has_point && !numeral.has_exponent) {
        *value = (sill_value){.type = SILL_VALUE_INTEGER,
                              .integer = (int64_t)(numeral.negative ? 0 - digits : digits)};
        return digits <= (uint64_t)INT64_MAX + numeral.negative
                   ? NULL
                   : "is an integer of over 64 bits; with a decimal point it would be rounded";
    }
    if (numeral.has_exponent || digits > INT64_MAX ||
        numeral.decimal.scale > SILL_DECIMAL_SCALE_MAX) {
        *value = (sill_value){.type = SILL_VALUE_REAL};
        return parse_with_libc(text, &value->real);
    }
    *value = (sill_value){.type = SILL_VALUE_DECIMAL,
                          .size = (uint32_t)numeral.decimal.scale,
                          .integer = numeral.negative ? -(int64_t)digits : (int64_t)digits};
    return NULL;
}

const char *number_parse(struct slice text, sill_value *value)
{
    return parse_plain_integer(text, value) ? NULL : parse_any_number(text, value);
}

void number_add_padded(struct text *out, uint64_t value, size_t width)
{
    size_t size = width > 0 ? width : 1;
    while (size < UINT64_DIGITS && value >= powers_of_ten[size]) {
        size++;
    }
    char *digits = text_reserve(out, size);
    out->size += size;
    for (; size > 0; value /= 10) {
        digits[--size] = (char)('0' + value % 10);
    }
}

void number_add_wide(struct text *out, int64_t high, int64_t low)
{
    uint128 magnitude = (uint128)(uint64_t)high << 64 | (uint64_t)low;
    if (high < 0) {
        text_add_char(out, '-');
        magnitude = 0 - magnitude;
    }
    if (magnitude <= UINT64_MAX) {
        number_add_padded(out, (uint64_t)magnitude, 1);
        return;
    }
    const size_t low_digits = UINT64_DIGITS - 1;
    number_add_padded(out, (uint64_t)(magnitude / powers_of_ten[low_digits]), 1);
    number_add_padded(out, (uint64_t)(magnitude % powers_of_ten[low_digits]), low_digits);
}

/* Rounds to DBL_DIG digits in exact integer arithmetic, or returns false for a magnitude that is
 * better written with an exponent. */
static bool round_to_decimal(double magnitude, struct decimal *decimal)
{
    *decimal = (struct decimal){0, 0};
    if (!(magnitude >= 1e-4 && magnitude < 1e15)) {
        return magnitude == 0;
    }
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    const uint64_t leading_one = UINT64_C(1) << MANTISSA_BITS;
    const uint128 mantissa = leading_one | (bits & (leading_one - 1));
    const uint64_t shift = EXPONENT_BIAS + MANTISSA_BITS - (bits >> MANTISSA_BITS);

    size_t scale = UINT64_DIGITS - 1;
    while (mantissa * powers_of_ten[scale] >> shift >= powers_of_ten[DBL_DIG]) {
        scale--;
    }
    const uint128 half = (uint128)1 << (shift - 1);
    *decimal =
        (struct decimal){(uint64_t)((mantissa * powers_of_ten[scale] + half) >> shift), scale};
    while (decimal->scale > 0 && decimal->digits % 10 == 0) {
        decimal->digits /= 10;
        decimal->scale--;
    }
    return true;
}

static void add_decimal(struct text *out, bool negative, struct decimal decimal)
{
    if (negative) {
        text_add_char(out, '-');
    }
    number_add_padded(out, decimal.digits / powers_of_ten[decimal.scale], 1);
    if (decimal.scale > 0) {
        text_add_char(out, '.');
        number_add_padded(out, decimal.digits % powers_of_ten[decimal.scale], decimal.scale);
    }
}

void number_add_rounded(struct text *out, double value)
{
    struct decimal decimal;
    if (round_to_decimal(fabs(value), &decimal)) {
        add_decimal(out, value < 0, decimal);
    } else {
        text_printf(out, "%.*g", DBL_DIG, value);
    }
}

void number_add_exact(struct text *out, double value)
{
    struct decimal decimal;
    if (round_to_decimal(fabs(value), &decimal) && decimal_to_double(decimal) == fabs(value)) {
        add_decimal(out, value < 0, decimal);
        return;
    }
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value) {
            break;
        }
    }
    text_add(out, slice_of(digits));
}
