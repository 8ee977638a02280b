/* A rank: the start of an address as one 192-bit number, so that the merger compares without a
 * branch and without touching the cursors. If two ranks differ, the addresses are in their order.
 *
 *   key-major    group 16 | key 128 | key size 5 | time 42 | inexact 1
 *   time-major   group 16 | time 42 | key 128 | key size 5 | inexact 1
 *
 * Whatever follows a component that does not fit is left 0, and `inexact` is set, as it is for any
 * field. Equal ranks without it are equal addresses. */
#ifndef SPILL_RANK_H
#define SPILL_RANK_H

#include "spill/address.h"

struct rank {
    uint64_t high;
    uint64_t middle;
    uint64_t low;
};

enum {
    RANK_INEXACT = 1,
    RANK_KEY_SIZE = 16,
    RANK_TIME_BITS = 42
};
#define RANK_TIME_MAX (((uint64_t)1 << RANK_TIME_BITS) - 1)

/* Times near `time_center` fit. 0 and RANK_TIME_MAX stand for all that are further away. */
ALWAYS_INLINE uint64_t rank_time(int64_t time, int64_t time_center)
{
    const uint64_t half = RANK_TIME_MAX / 2;
    const uint64_t word = time_word(time);
    const uint64_t center = time_word(time_center);
    return word >= center ? half + size_min(word - center, half + 1)
                          : half - size_min(center - word, half);
}

ALWAYS_INLINE struct rank rank_of(enum order order, const sill_address *address,
                                  int64_t time_center)
{
    const uint64_t group = (uint64_t)address->group << 48;
    const uint64_t time = rank_time(address->time, time_center);
    const bool time_fits = time - 1 < RANK_TIME_MAX - 1;
    const bool key_fits = address->key.size <= RANK_KEY_SIZE;
    const uint64_t inexact = !time_fits | !key_fits | (address->field.size > 0);
    const uint64_t size = size_min(address->key.size, RANK_KEY_SIZE + 1);
    const uint64_t first = bytes_word(address->key, 0);
    const uint64_t second = bytes_word(address->key, 8);
    if (order == KEY_MAJOR) {
        return (struct rank){group | first >> 16, first << 48 | second >> 16,
                             second << 48 | size << 43 | (key_fits ? time << 1 : 0) | inexact};
    }
    if (!time_fits) {
        return (struct rank){group | time << 6, 0, inexact};
    }
    return (struct rank){group | time << 6 | first >> 58, first << 6 | second >> 58,
                         second << 6 | size << 1 | inexact};
}

ALWAYS_INLINE bool rank_is_lower(struct rank a, struct rank b)
{
    const uint128 left = (uint128)a.high << 64 | a.middle;
    const uint128 right = (uint128)b.high << 64 | b.middle;
    return (left < right) | ((left == right) & (a.low < b.low));
}

ALWAYS_INLINE bool rank_equal(struct rank a, struct rank b)
{
    return ((a.high ^ b.high) | (a.middle ^ b.middle) | (a.low ^ b.low)) == 0;
}

#endif
