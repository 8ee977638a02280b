#include "fingerprint.h"

#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "signals.h"

enum {
    CHUNK_SIZE = 64 * 1024
};

struct hasher {
    XXH3_state_t *state;
    uint64_t size;
};

struct fingerprint fingerprint_of(struct slice bytes)
{
    return (struct fingerprint){bytes.size, XXH3_64bits(bytes.data, bytes.size)};
}

struct hasher *hasher_new(void)
{
    struct hasher *hasher = allocate(1, sizeof *hasher);
    hasher->state = require_memory(XXH3_createState());
    XXH3_64bits_reset(hasher->state);
    return hasher;
}

void hasher_free(struct hasher *hasher)
{
    if (hasher != NULL) {
        XXH3_freeState(hasher->state);
        free(hasher);
    }
}

void hasher_add(struct hasher *hasher, struct slice bytes)
{
    XXH3_64bits_update(hasher->state, bytes.data, bytes.size);
    hasher->size += bytes.size;
}

struct fingerprint hasher_fingerprint(const struct hasher *hasher)
{
    return (struct fingerprint){hasher->size, XXH3_64bits_digest(hasher->state)};
}

enum outcome hasher_add_file(struct hasher *hasher, int fd, const char *name, uint64_t size_max)
{
    char chunk[CHUNK_SIZE];
    off_t offset = lseek(fd, 0, SEEK_CUR);
    while (size_max > 0) {
        if (signals_stop_requested()) {
            return FAIL(FAILURE, "stopped while checking %s", name);
        }
        const ssize_t size =
            pread(fd, chunk, size_max < CHUNK_SIZE ? size_max : CHUNK_SIZE, offset);
        if (size <= 0) {
            return size == 0 ? SUCCESS : FAIL_ERRNO("read", name);
        }
        hasher_add(hasher, (struct slice){chunk, (size_t)size});
        offset += size;
        size_max -= (uint64_t)size;
    }
    return SUCCESS;
}
