/* Comparing what a killed writer has left with the model. It only reads, so a store that is wrong
 * stays as the kill left it. The next writer does the recovery, and is audited in its turn. */
#ifndef CLI_CRASHTEST_AUDIT_H
#define CLI_CRASHTEST_AUDIT_H

#include "crashtest_model.h"

struct audit {
    const char *folder;
    bool may_be_missing;      /* No opening of it has returned yet. */
    const struct model *sure; /* After the steps that had returned. */
    const struct model *next; /* After the one in flight too. */

    const struct model *found; /* Out: the one of those two that the store agrees with. */
    uint64_t entries;          /* Out: how many were compared. */
};

/* Gives DAMAGED_STORE unless every kept checkpoint is exactly right, and none is missing. */
enum outcome audit_run(struct audit *audit);

#endif
