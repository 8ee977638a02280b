/* The process that runs a crash test's workload on a store until SIGKILL ends it. */
#ifndef CLI_CRASHTEST_VICTIM_H
#define CLI_CRASHTEST_VICTIM_H

#include "crashtest_model.h"

/* What a round's seed decides. */
struct plan {
    uint64_t steps_seed;
    bool has_worker;
    uint64_t
        fuse_step; /* The kill comes `fuse_ns` after this step begins. Step 0 is the opening. */
    uint64_t fuse_ns;
};
struct plan plan_of(uint64_t round_seed);

/* What a victim had done when it died. */
struct last_words {
    uint64_t steps; /* Those that had returned, the opening among them. */
    uint64_t spills;
    uint64_t merges;
};

/* Forks a victim and waits for its death. The caller must have no pool open. Gives DAMAGED_STORE if
 * it ended in a way that neither the kill nor a lack of resources explains. */
enum outcome victim_run(const char *folder, const struct model *model, const struct plan *plan,
                        struct last_words *words);

/* Reports a failed call of the library's. Short of memory or disk, a crash test proves nothing;
 * any other failure is a DAMAGED_STORE. */
enum outcome verdict_of(sill_status status, const sill_error *error);

#endif
