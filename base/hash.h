/* xxHash, compiled in from its header so that short keys hash inline. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/compiler.h"
#include "sill/common.h"

#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY /* Its insides are not ours to lint. */
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

/* XXH3-64. The compiler would not inline all of it, so its part for short keys is called apart, in
 * the versions that are known to have it. */
ALWAYS_INLINE uint64_t hash_bytes(sill_bytes bytes, uint64_t seed)
{
#if defined(XXH_INLINE_ALL) && XXH_VERSION_NUMBER / 100 == 8
    if (bytes.size <= 16) {
        return XXH3_len_0to16_64b(bytes.data, bytes.size, XXH3_kSecret, seed);
    }
#endif
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

/* XXH3-64 with seed 0, for anything stored. */
uint64_t checksum(const void *data, size_t size);

/* The same, of bytes that come in pieces. */
void checksum_start(XXH3_state_t *state);
void checksum_add(XXH3_state_t *state, const void *data, size_t size);
uint64_t checksum_end(const XXH3_state_t *state);

/* Differs from call to call and from process to process. Not for secrets. */
uint64_t random_u64(void);

#endif
