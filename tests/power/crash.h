/* What a crash leaves of one file or directory. Settled changes always stay. */
#ifndef TESTS_POWER_CRASH_H
#define TESTS_POWER_CRASH_H

#include "power/disk.h"

enum {
    SECTOR_SIZE = 512
};

enum crash {
    CRASH_PROCESS,    /* Only the process dies, so all stays. */
    CRASH_ALL_LOST,   /* The others are losses of power. */
    CRASH_DATA_LOST,  /* The names stay. */
    CRASH_LAST_NAMES, /* All data stays, and the newest change of each directory. */
    /* Any changes of names stay, and any sectors of any writes, which covers their reordering. A
     * file has any length that it passed through, with zeros or garbage where data is missing. */
    CRASH_SECTORS,
    /* A disk that breaks its word: writes tear at any byte, and a sector that was being written may
     * be ruined whole, with the settled bytes that share it. */
    CRASH_BYTES,
};

const char *crash_name(enum crash crash);

/* The caller frees the bytes. */
sill_bytes crash_file(const struct node *file, enum crash crash, uint64_t *random);

struct child {
    const char *name;
    int node;
};

/* Sorted by name. The caller frees the array. */
struct child *crash_directory(const struct node *directory, enum crash crash, uint64_t *random,
                              size_t *count);

#endif
