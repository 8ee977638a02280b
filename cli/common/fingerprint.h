/* Recognises an input or an output again by its length and its XXH3 hash. */
#ifndef CLI_FINGERPRINT_H
#define CLI_FINGERPRINT_H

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
struct hasher;

struct hasher *hasher_new(void);
void hasher_free(struct hasher *hasher); /* NULL is allowed. */
void hasher_add(struct hasher *hasher, struct slice bytes);
struct fingerprint hasher_fingerprint(const struct hasher *hasher);

/* Adds up to `size_max` bytes of a file from its present position, which does not move. */
enum outcome hasher_add_file(struct hasher *hasher, int fd, const char *name, uint64_t size_max);

#endif
