/* A total: the exact sum of any number of values, or of their squares, as an accumulator holds it.
 *
 * It is a two's complement fixed-point number that keeps only the 64-bit limbs in use: one for
 * small integers, two for ordinary decimals. Nothing is ever rounded, so adding is associative.
 * A scaled total counts in units of 10^-18, or their square, and so holds decimals exactly too.
 *
 *     0  u8   flags
 *     1  u8   the position of the first limb, less TOTAL_POSITION_MIN; position p weighs 2^(64 * p)
 *     2  u8   the number of limbs, at least 1
 *     3  u64  the limbs, lowest first */
#ifndef WINDOW_MEASURES_TOTAL_H
#define WINDOW_MEASURES_TOTAL_H

#include "base/bytes.h"
#include "base/compiler.h"
#include "sill/aggregate.h"

enum {
    TOTAL_HEADER_SIZE = 3,
    TOTAL_OF_ONE_SIZE_MAX = TOTAL_HEADER_SIZE + 6 * 8,
    /* From the square of the smallest double to past 2^64 squares of the largest. */
    TOTAL_POSITION_MIN = -34,
    TOTAL_POSITION_END = 36,
    TOTAL_SIZE_MAX = TOTAL_HEADER_SIZE + 8 * (TOTAL_POSITION_END - TOTAL_POSITION_MIN),
};

/* What has been added. A total without flags is empty. */
enum total_flag {
    TOTAL_INTEGERS = 0x1,
    TOTAL_REALS = 0x2,
    TOTAL_PLUS_INFINITY = 0x4,
    TOTAL_MINUS_INFINITY = 0x8,
};

/* The limb positions [low, end). */
struct extent {
    int low;
    int end;
};

struct total {
    uint8_t flags;
    struct extent extent;
    const uint8_t *limbs;
};

static inline int extent_limbs(struct extent extent)
{
    return extent.end - extent.low;
}

static inline size_t total_size(struct extent extent)
{
    return TOTAL_HEADER_SIZE + 8 * (size_t)extent_limbs(extent);
}

/* For bytes that total_fits() has passed. */
static inline struct total total_at(const uint8_t *at)
{
    const int low = at[1] + TOTAL_POSITION_MIN;
    return (struct total){at[0], {low, low + at[2]}, at + TOTAL_HEADER_SIZE};
}

/* Whether the `size` bytes at `at` start with a total. */
static inline bool total_fits(const uint8_t *at, size_t size)
{
    if (size < TOTAL_HEADER_SIZE) {
        return false;
    }
    const struct extent extent = total_at(at).extent;
    return extent.end <= TOTAL_POSITION_END && total_size(extent) <= size;
}

/* Whether adding another total with headroom cannot overflow one whose top limb this is. */
static inline bool limb_has_headroom(uint64_t limb)
{
    return (limb + ((uint64_t)1 << 62)) >> 63 == 0;
}

static inline int total_end_with_headroom(struct total total)
{
    const uint64_t top = load_le64(total.limbs + 8 * (extent_limbs(total.extent) - 1));
    return total.extent.end + !limb_has_headroom(top);
}

/* The limbs that a + b needs. They include those of `a`. */
static inline struct extent total_extent_of_sum(struct total a, struct total b)
{
    if (extent_limbs(b.extent) == 0) {
        return a.extent;
    }
    if (extent_limbs(a.extent) == 0) {
        return b.extent;
    }
    const int a_end = total_end_with_headroom(a);
    const int b_end = total_end_with_headroom(b);
    return (struct extent){a.extent.low < b.extent.low ? a.extent.low : b.extent.low,
                           a_end > b_end ? a_end : b_end};
}

/* Whether `later` starts with a total that adds to the one at `at` limb for limb, without a carry
 * out of the top. As many bytes of it must be readable. */
static inline bool total_lines_up(const uint8_t *at, const uint8_t *later)
{
    const size_t top = total_size(total_at(at).extent) - 8;
    return at[2] > 0 && load_le16(at + 1) == load_le16(later + 1) &&
           limb_has_headroom(load_le64(at + top)) && limb_has_headroom(load_le64(later + top));
}

/* Adds totals that line up, and returns their size. */
static inline size_t total_add_lined_up(uint8_t *at, const uint8_t *later)
{
    const size_t size = total_size(total_at(at).extent);
    at[0] |= later[0];
    uint128 carry = 0;
    for (size_t offset = TOTAL_HEADER_SIZE; offset < size; offset += 8) {
        carry += (uint128)load_le64(at + offset) + load_le64(later + offset);
        store_le64(at + offset, (uint64_t)carry);
        carry >>= 64;
    }
    return size;
}

/* Write the total of one value, or of its square, and return the end of it. They need room for
 * TOTAL_OF_ONE_SIZE_MAX bytes, however few they keep. */
uint8_t *total_write(uint8_t *to, sill_value value);
uint8_t *total_write_square(uint8_t *to, sill_value value);
/* The same for a scaled total, of the value to the power of 1 or 2. It may be a decimal. */
uint8_t *total_write_scaled(uint8_t *to, sill_value value, int power);

/* Makes the total at `at`, of the digits of decimals with this scale, a scaled total of those
 * decimals. It grows by `power` limbs. Returns the end of it. */
uint8_t *total_scale(uint8_t *at, uint32_t scale, int power);

/* Adds to the total at `at`, and returns the end of it. If it grows, the bytes from there to `*end`
 * move up, and `*end` with them. */
uint8_t *total_add(uint8_t *at, uint8_t **end, struct total addend);

sill_result total_sum(struct total sum, bool scaled);
sill_result total_mean(struct total sum, uint64_t count, bool scaled);
sill_result total_variance(struct total sum, struct total squares, uint64_t count, bool scaled);
sill_result total_stddev(struct total sum, struct total squares, uint64_t count, bool scaled);

#endif
