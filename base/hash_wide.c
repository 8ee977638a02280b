/* The same hashes, compiled for AVX2 on x86-64, where they are twice as fast. */
#include "base/hash_wide.h"

uint64_t wide_checksum(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

void wide_checksum_add(XXH3_state_t *state, const void *data, size_t size)
{
    (void)XXH3_64bits_update(state, data, size);
}
