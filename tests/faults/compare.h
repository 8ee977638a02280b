/* Reads a store in every way and compares it with the model. A wrong answer fails the test; a call
 * that fails ends the comparison, and its status is returned. */
#ifndef TESTS_FAULTS_COMPARE_H
#define TESTS_FAULTS_COMPARE_H

#include "faults/model.h"

sill_status compare_table(sill_table *table, enum table_index index,
                          const struct table_state *expected, struct scratch *scratch);
sill_status compare_store(sill_store *store, const struct state *expected, struct scratch *scratch);
/* Restores the checkpoint, and compares its metadata too. */
sill_status compare_checkpoint(sill_store *store, const struct kept_state *expected,
                               struct scratch *scratch);

/* Whether it keeps just these checkpoints, with the same current one. */
bool lists_history(sill_store *store, const struct history *history);

#endif
