/* What a host does to its stores. If a call fails on a planted fault, the step brings the store
 * back as a real host would, by restoring or reopening it. */
#ifndef TESTS_POWER_STEPS_H
#define TESTS_POWER_STEPS_H

#include "power/host.h"

/* Writes a few entries. */
void step_write(struct tenant *tenant);
/* Purges or drops a table, or sets its metadata. */
void step_alter(struct tenant *tenant);
void step_spill(struct tenant *tenant);
void step_merge(struct tenant *tenant);
void step_begin(struct tenant *tenant);
/* `which` counts the begun checkpoints, or for a restore the kept ones, oldest first. */
void step_finish(struct tenant *tenant, size_t which);
void step_cancel(struct tenant *tenant, size_t which);
void step_commit(struct tenant *tenant, int64_t id);
void step_restore(struct tenant *tenant, size_t which);
/* Writes, begins and finishes. */
void step_checkpoint(struct tenant *tenant);

/* Copies a kept checkpoint into a closed store. */
void step_export(struct tenant *tenant, size_t which, size_t target);
/* Makes a store of `groups` from the current checkpoints of `first` and, unless NULL, `second`. */
void step_import(struct tenant *first, struct tenant *second, enum transfer_kind kind,
                 sill_groups groups, size_t target);
/* Does the promise's transfer, as often as it takes. */
void step_transfer(struct host *host);

#endif
