/* The calls on a store's kept checkpoints: listing them, and committing. */
#ifndef STORE_KEPT_H
#define STORE_KEPT_H

#include "store/store.h"

/* Both under the history's mutex. */

/* Reports the failure of a change to the history, and poisons the store if a sync was the cause. */
sill_status kept_change_failed(sill_store *store, const sill_error *cause, sill_error *error);

/* Finds a checkpoint and reads its manifest, or gives SILL_MISSING. */
sill_status kept_read(sill_store *store, int64_t id, uint64_t token, const struct kept **kept,
                      struct manifest *manifest, sill_error *error);

#endif
