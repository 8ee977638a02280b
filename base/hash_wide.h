/* For base/hash.c alone, and only if wide_hashes_can_run(). */
#ifndef BASE_HASH_WIDE_H
#define BASE_HASH_WIDE_H

#include "base/hash.h"

static inline bool wide_hashes_can_run(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

uint64_t wide_checksum(const void *data, size_t size);
void wide_checksum_add(XXH3_state_t *state, const void *data, size_t size);

#endif
