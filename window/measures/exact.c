#include "window/measures/exact.h"

#include <string.h>

#include "base/error.h"

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_EXPONENT_MIN = -1074, /* Of the last bit of the smallest doubles. */
};

uint64_t exact_limb(const struct exact *number, int position)
{
    const int index = position - number->low;
    return index >= 0 && index < number->count ? number->limbs[index] : 0;
}

static void start_at_zero(struct exact *number, int low, int count)
{
    SILL_ASSERT(count >= 0 && count <= EXACT_LIMBS_MAX);
    number->low = low;
    number->count = count;
    number->truncated = false;
    memset(number->limbs, 0, (size_t)count * sizeof *number->limbs);
}

void exact_set(struct exact *number, uint128 value)
{
    start_at_zero(number, 0, value > UINT64_MAX ? 2 : 1);
    number->limbs[0] = (uint64_t)value;
    number->limbs[1] = (uint64_t)(value >> 64);
}

void exact_multiply(struct exact *product, const struct exact *a, const struct exact *b)
{
    start_at_zero(product, a->low + b->low, a->count + b->count);
    for (int i = 0; i < a->count; i++) {
        uint128 carry = 0;
        for (int j = 0; j < b->count; j++) {
            carry += (uint128)a->limbs[i] * b->limbs[j] + product->limbs[i + j];
            product->limbs[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
        product->limbs[i + b->count] = (uint64_t)carry;
    }
}

bool exact_subtract(struct exact *difference, const struct exact *a, const struct exact *b)
{
    const int low = a->low < b->low ? a->low : b->low;
    const int a_end = a->low + a->count;
    const int b_end = b->low + b->count;
    start_at_zero(difference, low, (a_end > b_end ? a_end : b_end) - low);
    bool borrow = false;
    for (int i = 0; i < difference->count; i++) {
        const uint128 limb = (uint128)exact_limb(a, low + i) - exact_limb(b, low + i) - borrow;
        difference->limbs[i] = (uint64_t)limb;
        borrow = limb >> 64 != 0;
    }
    return !borrow;
}

void exact_divide(struct exact *number, const uint64_t *divisors, int count)
{
    /* Each division takes up to one limb off the top, and the result needs one for itself. */
    const int extra = 2 * count;
    SILL_ASSERT(number->count + extra <= EXACT_LIMBS_MAX);
    memmove(number->limbs + extra, number->limbs, (size_t)number->count * sizeof *number->limbs);
    memset(number->limbs, 0, (size_t)extra * sizeof *number->limbs);
    number->low -= extra;
    number->count += extra;

    for (int round = 0; round < count; round++) {
        const uint64_t divisor = divisors[round];
        SILL_ASSERT(divisor != 0);
        uint64_t remainder = 0;
        for (int i = number->count - 1; i >= 0; i--) {
            const uint128 dividend = (uint128)remainder << 64 | number->limbs[i];
            number->limbs[i] = (uint64_t)(dividend / divisor);
            remainder = (uint64_t)dividend - number->limbs[i] * divisor;
        }
        number->truncated |= remainder != 0;
    }
}

/* bits * 2^exponent, and a little more if `truncated`. The top bit is set unless all are 0. */
struct leading {
    uint128 bits;
    int exponent;
    bool truncated;
};

static struct leading leading_bits(const struct exact *number)
{
    int top = number->low + number->count - 1;
    while (top >= number->low && exact_limb(number, top) == 0) {
        top--;
    }
    if (top < number->low) {
        return (struct leading){0};
    }
    const int shift = __builtin_clzll(exact_limb(number, top));
    const uint128 upper = (uint128)exact_limb(number, top) << 64 | exact_limb(number, top - 1);
    const uint128 lower = (uint128)exact_limb(number, top - 2) << shift;
    struct leading leading = {
        .bits = upper << shift | lower >> 64,
        .exponent = 64 * (top - 1) - shift,
        .truncated = number->truncated || (uint64_t)lower != 0,
    };
    for (int position = number->low; position < top - 2; position++) {
        leading.truncated |= exact_limb(number, position) != 0;
    }
    return leading;
}

/* Rounds bits * 2^exponent, where the top bit of `bits` is set. */
static double nearest_double(uint64_t bits, int exponent, bool truncated)
{
    int dropped = 63 - DOUBLE_FRACTION_BITS;
    if (exponent + dropped < DOUBLE_EXPONENT_MIN) {
        dropped = DOUBLE_EXPONENT_MIN - exponent;
    }
    if (dropped > 64) {
        return 0;
    }
    const uint128 half = (uint128)1 << (dropped - 1);
    const uint128 rest = bits & (2 * half - 1);
    uint128 encoded = (uint128)bits >> dropped;
    encoded += rest > half || (rest == half && (truncated || encoded % 2 == 1));

    /* The significand's leading bit, and a carry out of it, add to the exponent field. */
    encoded += (uint128)(exponent + dropped - DOUBLE_EXPONENT_MIN) << DOUBLE_FRACTION_BITS;
    const uint64_t infinity = (uint64_t)0x7FF << DOUBLE_FRACTION_BITS;
    const uint64_t word = encoded < infinity ? (uint64_t)encoded : infinity;
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

double exact_round(const struct exact *number)
{
    const struct leading leading = leading_bits(number);
    if (leading.bits == 0) {
        return 0;
    }
    return nearest_double((uint64_t)(leading.bits >> 64), leading.exponent + 64,
                          leading.truncated || (uint64_t)leading.bits != 0);
}

double exact_square_root(const struct exact *number)
{
    struct leading square = leading_bits(number);
    if (square.bits == 0) {
        return 0;
    }
    if (square.exponent % 2 != 0) {
        square.truncated |= square.bits % 2 == 1;
        square.bits /= 2;
        square.exponent++;
    }
    /* Newton's method from above falls until it reaches the floor of the root. */
    uint128 root = (uint128)1 << 64;
    for (uint128 next = UINT64_MAX; next < root; next = (root + square.bits / root) / 2) {
        root = next;
    }
    return nearest_double((uint64_t)root, square.exponent / 2,
                          square.truncated || root * root != square.bits);
}
