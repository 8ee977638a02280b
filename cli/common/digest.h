/* Recognises an input or an output again by its length and its XXH3 hash. */
#ifndef CLI_DIGEST_H
#define CLI_DIGEST_H

#include "report.h"

struct fingerprint {
    uint64_t size;
    uint64_t hash;
};

static inline bool fingerprint_equal(struct fingerprint a, struct fingerprint b)
{
    return a.size == b.size && a.hash == b.hash;
}

struct fingerprint fingerprint_of(struct slice bytes);

/* The fingerprint of the bytes added so far. */
struct digest;

struct digest *digest_new(void);
void digest_free(struct digest *digest); /* NULL is allowed. */
void digest_add(struct digest *digest, struct slice bytes);
struct fingerprint digest_fingerprint(const struct digest *digest);

/* Adds up to `size_max` bytes of a file from its present position, which does not move. */
enum outcome digest_add_file(struct digest *digest, int fd, const char *name, uint64_t size_max);

#endif
