/* A fingerprint of all that a store gave back, cheap enough to take inside the timing.
 *
 * It is a sum of row hashes, so keys may come in any order. Where order matters, as in a list, the
 * row's place is part of its hash. */
#ifndef BENCH_DIGEST_H
#define BENCH_DIGEST_H

#include "workload.h"

struct digest {
    uint64_t hash;
    uint64_t rows;
};

static inline uint64_t digest_mix(uint64_t left, uint64_t right)
{
    const __uint128_t product =
        (__uint128_t)(left ^ 0x9e3779b97f4a7c15U) * (right ^ 0xd6e8feb86659fd93U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t digest_mix_16_bytes(uint64_t hash, const void *bytes)
{
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    return digest_mix(words[0], words[1] ^ hash);
}

static inline uint64_t digest_mix_bytes(uint64_t hash, const void *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    size_t offset = 0;
    for (; offset + 16 <= size; offset += 16) {
        hash = digest_mix_16_bytes(hash, bytes + offset);
    }
    if (offset == size) {
        return hash;
    }
    if (size >= 16) {
        return digest_mix_16_bytes(hash, bytes + size - 16);
    }
    uint8_t padded[16] = {0};
    memcpy(padded, bytes, size);
    return digest_mix_16_bytes(hash, padded);
}

/* `place` is the index of an item in its list, or of a read in its batch; otherwise 0. */
static inline void digest_add_sized(struct digest *digest, int64_t window, const void *key,
                                    size_t key_size, uint64_t place, const void *value, size_t size)
{
    const uint64_t seed = digest_mix((uint64_t)window, place) + size;
    digest->hash += digest_mix_bytes(digest_mix_bytes(seed, key, key_size), value, size);
    digest->rows++;
}

/* The same for a key of KEY_SIZE bytes. */
static inline void digest_add(struct digest *digest, int64_t window, const void *key,
                              uint64_t place, const void *value, size_t size)
{
    digest_add_sized(digest, window, key, KEY_SIZE, place, value, size);
}

#endif
