/* What a crash may leave of the stores, and the check of an image against that. */
#ifndef TESTS_POWER_ORACLE_H
#define TESTS_POWER_ORACLE_H

#include "power/crash.h"
#include "power/transfer.h"

enum {
    OUTCOMES_MAX = 8
};

/* One store as it was last acknowledged, and as each call since would leave it: the one in flight,
 * and those that have failed. None for a store that the workload has not come to. */
struct outcomes {
    size_t count;
    struct shelf shelves[OUTCOMES_MAX];
};

struct promise {
    struct outcomes of[STORES];
    struct transfer transfer; /* In flight. Repeating it must succeed. */
};

/* The outcome that has the same checkpoints, metadata and current one; else NULL and complain(). */
const struct shelf *oracle_match(const struct outcomes *outcomes, sill_store *store);

/* The check of a struct workload. It recovers every store, and reads every kept checkpoint whole.
 * Stores never write in place, so they must pass even if sectors tear. */
bool oracle_check(const char *root, const void *promise, enum crash crash);

#endif
