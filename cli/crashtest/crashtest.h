/* A crash test: rounds in which a writer is killed, and what it has left is audited. */
#ifndef CLI_CRASHTEST_H
#define CLI_CRASHTEST_H

#include "crashtest_model.h"

/* Set the first three, and leave the rest zeros. */
struct crashtest {
    const char *parent; /* It is made if there is none. All work is in a new folder inside it. */
    uint64_t seed;
    uint64_t rounds;

    struct text folder; /* The caller frees it. */
    uint64_t kills;     /* Those whose audit has passed. */
    uint64_t kills_in[STEP_KINDS];
    uint64_t steps[STEP_KINDS]; /* Those that returned. */
    uint64_t spills;
    uint64_t merges;
    uint64_t checked_checkpoints;
    uint64_t checked_entries;
};

/* Removes all that it has made, unless it gives DAMAGED_STORE. */
enum outcome crashtest_run(struct crashtest *test);

#endif
