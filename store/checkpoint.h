/* Taking checkpoints: a snapshot, then its layers written and synced, then a manifest of them. */
#ifndef STORE_CHECKPOINT_H
#define STORE_CHECKPOINT_H

#include "store/store.h"

/* Under the lock of a store that is closing. */
void checkpoints_free_all(sill_store *store);

#endif
