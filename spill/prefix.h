/* Searching sorted fences by a few bytes of each, so that a search stays in a few cache lines.
 *
 * An address is read as a string: the group in two bytes, the time in eight if it is time-major,
 * the key, and then zeros. The fences share its first `shared` bytes, and each is abbreviated to
 * the four that follow, or in a segment table the eight. Only fences with the same abbreviation as
 * the bound need a real comparison. */
#ifndef SPILL_PREFIX_H
#define SPILL_PREFIX_H

#include "spill/address.h"

enum {
    PREFIX_SHARED_MAX = 64,
    ABBREVIATION_SIZE = 4
};

/* The bytes of that string before the key. */
static inline size_t address_head_size(enum order order)
{
    return order == KEY_MAJOR ? 2 : 10;
}

/* The eight bytes of that string from `offset`. */
ALWAYS_INLINE uint64_t address_word(enum order order, const sill_address *address, size_t offset)
{
    const size_t head_size = address_head_size(order);
    if (offset >= head_size) {
        return bytes_word(address->key, offset - head_size);
    }
    if (order == KEY_MAJOR && offset == 0) {
        return (uint64_t)address->group << 48 | bytes_word(address->key, 0) >> 16;
    }
    const uint128 time = order == TIME_MAJOR ? time_word(address->time) : 0;
    const uint128 head = (uint128)address->group << 112 | time << 48;
    const size_t left = head_size - offset;
    return (uint64_t)(head << (8 * offset) >> 64) |
           (left < 8 ? bytes_word(address->key, 0) >> (8 * left) : 0);
}

/* How many bytes the two have in common, up to `limit`. */
static inline size_t prefix_shared(enum order order, const sill_address *a, const sill_address *b,
                                   size_t limit)
{
    for (size_t offset = 0; offset < limit; offset += 8) {
        const uint64_t difference = address_word(order, a, offset) ^ address_word(order, b, offset);
        if (difference != 0) {
            return size_min(offset + (size_t)__builtin_clzll(difference) / 8, limit);
        }
    }
    return limit;
}

static inline uint32_t prefix_abbreviate(enum order order, const sill_address *address,
                                         size_t shared)
{
    return (uint32_t)(address_word(order, address, shared) >> 32);
}

/* Fences before `first` are before the bound, and those from `end` on are not. */
struct fence_span {
    size_t first;
    size_t end;
};

/* Whether the bytes after the `shared` first of `lowest` say where the bound lies among fences. */
ALWAYS_INLINE bool prefix_places(enum order order, const sill_address *lowest, size_t shared,
                                 const struct bound *bound)
{
    return bound->depth >= (order == KEY_MAJOR ? 2 : 3) &&
           (shared == 0 || prefix_shared(order, lowest, &bound->address, shared) == shared);
}

/* `abbreviations` has a u32 for each of the `count` fences, of which `lowest` is the first. */
static inline struct fence_span prefix_narrow(enum order order, const uint8_t *abbreviations,
                                              size_t count, size_t shared,
                                              const sill_address *lowest, const struct bound *bound)
{
    if (!prefix_places(order, lowest, shared, bound)) {
        return (struct fence_span){0, count};
    }
    const uint32_t wanted = prefix_abbreviate(order, &bound->address, shared);
    size_t first = 0;
    for (size_t left = count; left > 1; left -= left / 2) { /* Without a branch to mispredict. */
        const size_t middle = first + left / 2;
        first =
            load_le32(abbreviations + ABBREVIATION_SIZE * (middle - 1)) < wanted ? middle : first;
    }
    first += load_le32(abbreviations + ABBREVIATION_SIZE * first) < wanted;
    const bool ties =
        first < count && load_le32(abbreviations + ABBREVIATION_SIZE * first) == wanted;
    size_t tied = 0;
    PARTITION_POINT(tied, ties ? count - first : 0,
                    load_le32(abbreviations + ABBREVIATION_SIZE * (first + tied)) == wanted);
    return (struct fence_span){first, first + tied};
}

#endif
