/* A Bloom filter of keys, in which a key sets one bit in each of seven u32 words of one 32-byte
 * line: a probe is one cache miss. At 14 bits a key it lets about one absent key in 200 pass. The
 * eighth word is their parity, since a line may be read from the disk again long after it was
 * checked. */
#ifndef SPILL_FILTER_H
#define SPILL_FILTER_H

#include "base/hash.h"
#include "spill/address.h"

enum {
    FILTER_LINE_SIZE = 32,
    FILTER_BITS_PER_KEY = 14,
    FILTER_WORDS = 7
};

/* The filter knows the components up to the key: (group, key), or (group, time, key). */
static inline int filter_depth(enum order order)
{
    return order == KEY_MAJOR ? 2 : 3;
}

/* Not seeded by the store, because files move between stores. */
static inline uint64_t filter_hash(enum order order, const sill_address *address)
{
    const uint64_t time = order == TIME_MAJOR ? (uint64_t)address->time : 0;
    return hash_bytes(address->key, (time << 16) + address->group);
}

static inline size_t filter_size(size_t key_count)
{
    return size_round_up(key_count * FILTER_BITS_PER_KEY / 8, FILTER_LINE_SIZE);
}

static inline size_t filter_line_offset(uint64_t hash, size_t size)
{
    return (size_t)(((hash >> 32) * (size / FILTER_LINE_SIZE)) >> 32) * FILTER_LINE_SIZE;
}

/* Five bits for each word, from a remix so that they do not repeat the choice of line. */
static inline uint32_t filter_bit(uint64_t hash, size_t word)
{
    return (uint32_t)1 << (((hash * 0x9E3779B97F4A7C15U) >> (24 + 5 * word)) & 31);
}

static inline void filter_line_add(uint8_t *line, uint64_t hash)
{
    for (size_t word = 0; word < FILTER_WORDS; word++) {
        store_le32(line + 4 * word, load_le32(line + 4 * word) | filter_bit(hash, word));
    }
}

/* 0 in a sound line. Inverted, so that a line of zeros is not one. */
static inline uint32_t filter_line_parity(const uint8_t *line)
{
    const uint64_t pair =
        load_le64(line) ^ load_le64(line + 8) ^ load_le64(line + 16) ^ load_le64(line + 24);
    return ~(uint32_t)(pair ^ pair >> 32);
}

/* Once all its keys are in. */
static inline void filter_line_seal(uint8_t *line)
{
    store_le32(line + FILTER_WORDS * sizeof(uint32_t), filter_line_parity(line));
}

static inline bool filter_line_may_hold(const uint8_t *line, uint64_t hash)
{
    uint32_t missing = 0;
    for (size_t word = 0; word < FILTER_WORDS; word++) {
        missing |= filter_bit(hash, word) & ~load_le32(line + 4 * word);
    }
    return missing == 0;
}

#endif
