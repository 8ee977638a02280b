/* A store's files held in memory, and the ways to write them back damaged. */
#ifndef TESTS_FAULTS_DAMAGE_H
#define TESTS_FAULTS_DAMAGE_H

#include "store/system.h"

struct image {
    struct listing listing;
    sill_buffer *contents; /* Of each listed file. */
};

struct image image_read(const char *directory);
void image_free(struct image *image);

enum damage_kind {
    FLIP,
    FLIP_IN_HEADER,
    ZEROED_SECTOR,
    CUT,
    CUT_LAST_BYTE,
    GROWN,
    EMPTIED,
    MISSING,
    SWAPPED,
    FOREIGN_LMDB,
    NEWER_VERSION,
    DAMAGE_KINDS
};
const char *damage_name(enum damage_kind kind);

struct damage {
    enum damage_kind kind;
    const char *victim;
    const char *partner; /* What it was swapped with, or else the victim again. */
    bool changes_state;  /* A catalog, a manifest or a run file is not as it was. */
};

/* Replaces all that `directory` has. */
struct damage image_write_damaged(const struct image *image, const char *directory, size_t victim,
                                  enum damage_kind kind, uint64_t *random);

/* A catalog or a manifest, whose version can be told apart from damage. */
bool is_enveloped(const char *name);

#endif
