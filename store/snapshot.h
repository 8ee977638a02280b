/* All of a store's tables at one moment: what a view reads, a checkpoint writes and a restore
 * loads. Everything here needs the store's lock. */
#ifndef STORE_SNAPSHOT_H
#define STORE_SNAPSHOT_H

#include "store/table.h"

struct snapshot {
    sill_table *tables; /* By name. */
    size_t count;
    size_t capacity;
};

/* Freezes the store and shares its layers. On failure the snapshot is still to be freed. */
sill_status snapshot_take(sill_store *store, struct snapshot *snapshot, sill_error *error);
/* Adds an empty table with the name of the live handle `owner`. */
sill_status snapshot_add_table(struct snapshot *snapshot, const sill_table *owner,
                               struct contents **contents, sill_error *error);
void snapshot_free(sill_store *store, struct snapshot *snapshot);

#endif
