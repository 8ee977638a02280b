/* Views: snapshots that the host reads. */
#ifndef STORE_VIEW_H
#define STORE_VIEW_H

#include "store/store.h"

/* Under the lock of a store that is closing. */
void views_free_all(sill_store *store);

#endif
