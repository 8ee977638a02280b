#include "window/measures/total.h"

#include <math.h> /* For its macros only. */

#include "window/measures/exact.h"
#include "window/measures/value.h"

_Static_assert(2 * (TOTAL_POSITION_END - TOTAL_POSITION_MIN) + 8 <= EXACT_LIMBS_MAX,
               "a variance squares a total and then divides it up to four times");

enum {
    TOTAL_INFINITIES = TOTAL_PLUS_INFINITY | TOTAL_MINUS_INFINITY
};

#define UNITS_IN_ONE 1000000000000000000U /* Of a scaled total. */

static inline uint8_t *write_header(uint8_t *to, uint8_t flags, struct extent extent)
{
    to[0] = flags;
    to[1] = (uint8_t)(extent.low - TOTAL_POSITION_MIN);
    to[2] = (uint8_t)extent_limbs(extent);
    return to + TOTAL_HEADER_SIZE;
}

/* One value, as limbs * 2^(64 * extent.low). */
struct term {
    uint8_t flags;
    struct extent extent;
    int128 limbs;
};

static inline struct term term_of_real(double real)
{
    if (isinf(real)) {
        return (struct term){real > 0 ? TOTAL_PLUS_INFINITY : TOTAL_MINUS_INFINITY, {0, 1}, 0};
    }
    if (real == 0) {
        return (struct term){TOTAL_REALS, {0, 1}, 0};
    }
    const uint64_t bits = load_le64(&real);
    const uint64_t leading_one = (uint64_t)1 << 52;
    const int exponent_field = (int)(bits >> 52 & 0x7FF);
    const uint64_t significand = bits % leading_one + (exponent_field > 0 ? leading_one : 0);
    const int exponent = (exponent_field > 0 ? exponent_field : 1) - 1075;

    const int shift = (int)((unsigned)exponent % 64);
    const int low = (exponent - shift) / 64;
    const int128 magnitude = (int128)significand << shift;
    return (struct term){TOTAL_REALS, {low, low + 2}, real < 0 ? -magnitude : magnitude};
}

static inline struct term term_of(sill_value value)
{
    if (value.type == SILL_VALUE_INTEGER) {
        return (struct term){TOTAL_INTEGERS, {0, 1}, value.integer};
    }
    return value.type == SILL_VALUE_REAL ? term_of_real(value.real) : (struct term){0, {0, 1}, 0};
}

uint8_t *total_write(uint8_t *to, sill_value value)
{
    const struct term term = term_of(value);
    uint8_t *limbs = write_header(to, term.flags, term.extent);
    store_le64(limbs, (uint64_t)term.limbs);
    store_le64(limbs + 8, (uint64_t)(term.limbs >> 64));
    return to + total_size(term.extent);
}

uint8_t *total_write_square(uint8_t *to, sill_value value)
{
    const struct term term = term_of(value);
    const uint128 magnitude = (uint128)(term.limbs < 0 ? -term.limbs : term.limbs);
    const uint128 low = (uint64_t)magnitude;
    const uint128 high = magnitude >> 64; /* At most 53 bits, so `middle` cannot overflow. */
    const uint128 middle = 2 * low * high + (low * low >> 64);
    const uint128 upper = high * high + (middle >> 64);
    const uint64_t limbs[4] = {(uint64_t)(low * low), (uint64_t)middle, (uint64_t)upper,
                               (uint64_t)(upper >> 64)};

    int count = 2 * extent_limbs(term.extent);
    while (count > 1 && limbs[count - 1] == 0 && limbs[count - 2] >> 62 == 0) {
        count--;
    }
    const struct extent extent = {2 * term.extent.low, 2 * term.extent.low + count};
    memcpy(write_header(to, term.flags, extent), limbs, sizeof limbs);
    return to + total_size(extent);
}

static bool is_negative(struct total total)
{
    const int count = extent_limbs(total.extent);
    return count > 0 && total.limbs[8 * count - 1] >= 0x80;
}

/* The limb at any position: zeros lie below the stored ones, and copies of the sign above. */
static inline uint64_t limb_at(struct total total, int position)
{
    if (position >= total.extent.end) {
        return is_negative(total) ? UINT64_MAX : 0;
    }
    const int index = position - total.extent.low;
    return index >= 0 ? load_le64(total.limbs + 8 * index) : 0;
}

/* Multiplies the total at `at`, and returns its end. It takes one more limb whether or not it needs
 * it, so that the totals of a column line up. */
static uint8_t *multiply(uint8_t *at, uint64_t factor)
{
    const struct total total = total_at(at);
    const uint64_t sign = limb_at(total, total.extent.end);
    uint8_t *limb =
        write_header(at, total.flags, (struct extent){total.extent.low, total.extent.end + 1});
    uint128 carry = 0;
    for (int i = 0; i < extent_limbs(total.extent); i++, limb += 8) {
        carry += (uint128)load_le64(limb) * factor;
        store_le64(limb, (uint64_t)carry);
        carry >>= 64;
    }
    store_le64(limb, (uint64_t)carry + sign * factor);
    return limb + 8;
}

uint8_t *total_scale(uint8_t *at, uint32_t scale, int power)
{
    const uint64_t factor = power_of_ten(SILL_DECIMAL_SCALE_MAX - scale);
    uint8_t *end = multiply(at, factor);
    return power == 1 ? end : multiply(at, factor);
}

uint8_t *total_write_scaled(uint8_t *to, sill_value value, int power)
{
    const bool is_decimal = value.type == SILL_VALUE_DECIMAL;
    value.type = is_decimal ? SILL_VALUE_INTEGER : value.type;
    (power == 1 ? total_write : total_write_square)(to, value);
    uint8_t *end = total_scale(to, is_decimal ? value.size : 0, power);
    to[0] = is_decimal ? TOTAL_REALS : to[0];
    return end;
}

static void widen(uint8_t *at, uint8_t **end, struct extent extent)
{
    const struct total old = total_at(at);
    const size_t old_size = total_size(old.extent);
    uint8_t widened[8 * (TOTAL_POSITION_END - TOTAL_POSITION_MIN)];
    for (int i = 0; i < extent_limbs(extent); i++) {
        store_le64(widened + 8 * i, limb_at(old, extent.low + i));
    }
    memmove(at + total_size(extent), at + old_size, (size_t)(*end - at) - old_size);
    *end += total_size(extent) - old_size;
    memcpy(write_header(at, old.flags, extent), widened, 8 * (size_t)extent_limbs(extent));
}

uint8_t *total_add(uint8_t *at, uint8_t **end, struct total addend)
{
    const struct total total = total_at(at);
    const struct extent extent = total_extent_of_sum(total, addend);
    if (extent_limbs(extent) != extent_limbs(total.extent)) {
        widen(at, end, extent);
    }
    at[0] |= addend.flags;

    uint8_t *limb = at + TOTAL_HEADER_SIZE;
    uint128 carry = 0;
    for (int position = extent.low; position < extent.end; position++, limb += 8) {
        carry += (uint128)load_le64(limb) + limb_at(addend, position);
        store_le64(limb, (uint64_t)carry);
        carry >>= 64;
    }
    return limb;
}

static void magnitude_of(struct exact *magnitude, struct total total)
{
    magnitude->low = total.extent.low;
    magnitude->count = extent_limbs(total.extent);
    magnitude->truncated = false;
    const bool negative = is_negative(total);
    uint128 carry = negative;
    for (int i = 0; i < magnitude->count; i++) {
        const uint64_t limb = load_le64(total.limbs + 8 * i);
        carry += negative ? ~limb : limb;
        magnitude->limbs[i] = (uint64_t)carry;
        carry >>= 64;
    }
}

static double rounded_quotient(struct total sum, uint64_t count, bool scaled)
{
    switch (sum.flags & TOTAL_INFINITIES) {
    case TOTAL_PLUS_INFINITY:
        return INFINITY;
    case TOTAL_MINUS_INFINITY:
        return -INFINITY;
    case TOTAL_INFINITIES:
        return NAN;
    default:
        break;
    }
    struct exact quotient;
    magnitude_of(&quotient, sum);
    if (count > 1 || scaled) {
        exact_divide(&quotient, (uint64_t[]){count, UNITS_IN_ONE}, scaled ? 2 : 1);
    }
    return is_negative(sum) ? -exact_round(&quotient) : exact_round(&quotient);
}

/* Of a total to which only integers were added. */
static int128 whole_sum(struct total sum, bool scaled)
{
    if (!scaled) {
        return (int128)((uint128)limb_at(sum, 1) << 64 | limb_at(sum, 0));
    }
    struct exact quotient;
    magnitude_of(&quotient, sum);
    exact_divide(&quotient, (uint64_t[]){UNITS_IN_ONE}, 1);
    const uint128 magnitude = (uint128)exact_limb(&quotient, 1) << 64 | exact_limb(&quotient, 0);
    return (int128)(is_negative(sum) ? 0 - magnitude : magnitude);
}

sill_result total_sum(struct total sum, bool scaled)
{
    if (sum.flags == TOTAL_INTEGERS) {
        return result_integer(whole_sum(sum, scaled));
    }
    return sum.flags == 0 ? result_missing() : result_real(rounded_quotient(sum, 1, scaled));
}

sill_result total_mean(struct total sum, uint64_t count, bool scaled)
{
    return count == 0 ? result_missing() : result_real(rounded_quotient(sum, count, scaled));
}

/* Rounds (count * squares - sum^2) / count^2. In doubles this formula cancels every digit when the
 * spread is small; in exact numbers it loses nothing. */
static sill_result spread(struct total sum, struct total squares, uint64_t count, bool scaled,
                          double (*round_variance)(const struct exact *))
{
    if (count == 0) {
        return result_missing();
    }
    struct exact a;
    struct exact b;
    struct exact scaled_squares;
    magnitude_of(&a, squares);
    exact_set(&b, count);
    exact_multiply(&scaled_squares, &a, &b);

    struct exact squared_sum;
    magnitude_of(&a, sum);
    exact_multiply(&squared_sum, &a, &a);

    struct exact variance;
    if ((sum.flags & TOTAL_INFINITIES) != 0 ||
        !exact_subtract(&variance, &scaled_squares, &squared_sum)) {
        return result_real(NAN);
    }
    exact_divide(&variance, (uint64_t[]){count, count, UNITS_IN_ONE, UNITS_IN_ONE}, scaled ? 4 : 2);
    return result_real(round_variance(&variance));
}

sill_result total_variance(struct total sum, struct total squares, uint64_t count, bool scaled)
{
    return spread(sum, squares, count, scaled, exact_round);
}

sill_result total_stddev(struct total sum, struct total squares, uint64_t count, bool scaled)
{
    return spread(sum, squares, count, scaled, exact_square_root);
}
