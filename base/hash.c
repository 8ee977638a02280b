#include "base/hash.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/hash_wide.h"

uint64_t checksum(const void *data, size_t size)
{
    return wide_hashes_can_run() ? wide_checksum(data, size) : XXH3_64bits(data, size);
}

void checksum_start(XXH3_state_t *state)
{
    XXH3_INITSTATE(state);
    (void)XXH3_64bits_reset(state);
}

void checksum_add(XXH3_state_t *state, const void *data, size_t size)
{
    if (wide_hashes_can_run()) {
        wide_checksum_add(state, data, size);
    } else {
        (void)XXH3_64bits_update(state, data, size);
    }
}

uint64_t checksum_end(const XXH3_state_t *state)
{
    return XXH3_64bits_digest(state);
}

uint64_t random_u64(void)
{
    uint64_t value = 0;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == (ssize_t)sizeof value) {
        return value;
    }
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return hash_bytes((sill_bytes){&now, sizeof now}, (uint64_t)getpid() ^ (uintptr_t)&now);
}
