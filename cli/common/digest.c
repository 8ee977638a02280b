#include "digest.h"

#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "signals.h"

enum {
    CHUNK_SIZE = 64 * 1024
};

struct digest {
    XXH3_state_t *state;
    uint64_t size;
};

struct fingerprint fingerprint_of(struct slice bytes)
{
    return (struct fingerprint){bytes.size, XXH3_64bits(bytes.data, bytes.size)};
}

struct digest *digest_new(void)
{
    struct digest *digest = allocate(1, sizeof *digest);
    digest->state = require_memory(XXH3_createState());
    XXH3_64bits_reset(digest->state);
    return digest;
}

void digest_free(struct digest *digest)
{
    if (digest != NULL) {
        XXH3_freeState(digest->state);
        free(digest);
    }
}

void digest_add(struct digest *digest, struct slice bytes)
{
    XXH3_64bits_update(digest->state, bytes.data, bytes.size);
    digest->size += bytes.size;
}

struct fingerprint digest_fingerprint(const struct digest *digest)
{
    return (struct fingerprint){digest->size, XXH3_64bits_digest(digest->state)};
}

enum outcome digest_add_file(struct digest *digest, int fd, const char *name, uint64_t size_max)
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
        digest_add(digest, (struct slice){chunk, (size_t)size});
        offset += size;
        size_max -= (uint64_t)size;
    }
    return SUCCESS;
}
