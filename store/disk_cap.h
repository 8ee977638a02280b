/* Keeping a pool under its cap on disk. Spills are never refused: their room is set aside as the
 * writes arrive. The rest stops in this order, so that what frees space outlasts what takes it:
 *
 *   8/16 of the cap    writes that run ahead of merges, which could leave those no room
 *   14/16              puts, appends and merges of values
 *   15/16              deletes, and merges of runs
 *   the cap            manifests */
#ifndef STORE_DISK_CAP_H
#define STORE_DISK_CAP_H

#include "sill/table.h"
#include "store/store.h"

static inline bool disk_is_capped(const sill_pool *pool)
{
    return pool->disk_bytes_max != 0;
}

/* Whether the writes among `ops`, which are sound, may go ahead. Under the store's lock. */
bool disk_cap_admits(sill_store *store, const sill_op *ops, size_t count);
/* If not: spills and merges until they may, or gives SILL_FULL. No store may be locked. */
sill_status disk_cap_make_room(sill_store *store, const sill_op *ops, size_t count,
                               sill_error *error);

/* A run writer's guard, for a merge in the store `context`. */
sill_status disk_cap_guard_merge(void *context, sill_error *error);

sill_status disk_cap_admit_manifest(const sill_store *store, size_t size, sill_error *error);

#endif
