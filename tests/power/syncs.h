/* Every kind of sync that the library and the command make. The simulator fails on one that is not
 * here, so no new sync escapes the test that removes each. */
#ifndef TESTS_POWER_SYNCS_H
#define TESTS_POWER_SYNCS_H

#include "power/simulation.h"

struct sync {
    const char *kind; /* See recorder.h. */
    /* It fails without these syncs. NULL if they come from a line of code that another row shows to
     * be needed, on a path where it has nothing left to do. */
    const struct workload *witness;
    bool takes_two_crashes;
};

extern const struct sync all_syncs[];
extern const size_t all_syncs_count;

bool sync_is_listed(const char *kind);

#endif
