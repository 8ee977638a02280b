/* Seeded stores with all that a format must carry, and ways to compare and dump them. */
#ifndef TESTS_DUMP_SAMPLE_H
#define TESTS_DUMP_SAMPLE_H

#include "store/system.h"

enum {
    SAMPLE_GROUP_COUNT = 12,
    SAMPLE_CHECKPOINTS = 3
};

/* Makes a store that owns `groups` and keeps the checkpoints 1 to SAMPLE_CHECKPOINTS: tables of
 * every rule and order, each with several runs, deletes and a purge that ends inside a bucket. */
const char *sample_store(sill_pool *pool, uint64_t seed, sill_groups groups);
/* Rescales two such stores into one that has groups of each, and writes to it as checkpoint 4. */
const char *sample_rescaled_store(sill_pool *pool, uint64_t seed);

/* Compares all that the public calls show of two checkpoints. */
void expect_same_checkpoint(sill_pool *pool, const char *directory, int64_t id, const char *copy);

sill_status try_dump(sill_pool *pool, const char *directory, int64_t id, sill_buffer *dump);
/* The caller frees it. */
sill_buffer dump_of(sill_pool *pool, const char *directory, int64_t id);
/* Hands the bytes over in pieces of changing size, as a pipe would. */
sill_status try_load(sill_pool *pool, const char *directory, sill_bytes dump);

void buffer_append(sill_buffer *buffer, sill_bytes bytes);
/* XXH3-64. */
uint64_t hash_of(sill_bytes bytes, uint64_t seed);
/* Replaces eight bytes of a manifest or the catalog, and mends the checksums above them. */
void forge(const char *directory, const char *name, const void *old_bytes, const void *new_bytes);

#endif
