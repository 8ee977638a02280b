/* The story that the stores in format-1/ were written by, and the reading of them.
 *
 * Those stores are kept for good, so what a chapter writes and what is read of it must not change.
 * State of a new kind gets a story and a folder of its own. */
#ifndef TESTS_FORMAT_STORY_H
#define TESTS_FORMAT_STORY_H

#include <stdio.h>

#include "store/fixture.h"

enum {
    STORY_GROUPS = 4,
    STORY_CHAPTERS = 3
};

/* Chapters count from 1. Each writes only to the groups that the store owns. */
void write_tables(sill_store *store, int chapter);
void write_windows(sill_store *store, int chapter);
void write_keyed_state(sill_store *store, int chapter);

/* Each describes, in a line for each name, what the store holds. The last two go on with the work
 * to its end, since only that shows the whole of an operator's state. */
void read_tables(sill_store *store, FILE *out);
void read_windows(sill_store *store, FILE *out);
void read_keyed_state(sill_store *store, FILE *out);

static inline bool story_owns(sill_store *store, uint32_t group)
{
    const sill_groups owned = store_stats(store).groups;
    return group >= owned.first && group < owned.end;
}

/* Stands for a sequence of things in a line: how many, and a hash of them. */
struct digest {
    uint64_t count;
    uint64_t hash;
};

static inline void digest_number(struct digest *digest, int64_t number)
{
    digest->hash = (digest->hash ^ (uint64_t)number) * 0x100000001B3U + 1;
}

static inline void digest_bytes(struct digest *digest, sill_bytes bytes)
{
    digest_number(digest, (int64_t)bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        digest_number(digest, ((const uint8_t *)bytes.data)[i]);
    }
}

static inline void digest_print(struct digest digest, const char *name, const char *things,
                                FILE *out)
{
    (void)fprintf(out, "  %s: %" PRIu64 " %s, %016" PRIx64 "\n", name, digest.count, things,
                  digest.hash);
}

/* A combiner in which the order of partial results shows. */
static inline size_t story_concatenate(void *context, void *value, size_t size, size_t capacity,
                                       sill_bytes later)
{
    (void)context;
    if (size + later.size <= capacity && later.size > 0) {
        memcpy((char *)value + size, later.data, later.size);
    }
    return size + later.size;
}

/* Not test_random(), which is free to change. */
static inline uint64_t story_below(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % bound;
}

#endif
