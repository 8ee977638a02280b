/* Keeping a pool inside its budget. A call that finds it over drops what is on disk already, then
 * spills on its own thread beside the workers, and waits only when there is nothing else to do. */
#ifndef STORE_RECLAIM_H
#define STORE_RECLAIM_H

#include "store/store.h"

/* Makes room for `extra_bytes` more, in any store of the pool, and does the jobs that no worker
 * will. No store may be locked. It fails only if a spill of `store` itself does. */
sill_status reclaim(sill_store *store, size_t extra_bytes, sill_error *error);

/* Whether what is not yet on its way to disk has passed the mark where a worker should start. */
static inline bool is_spill_due(const sill_pool *pool)
{
    return heap_pressure(&pool->heap) > pool->spill_at_bytes + pool->bytes[MEMORY_FROZEN] +
                                            pool->bytes[MEMORY_WRITING] +
                                            pool->bytes[MEMORY_CACHED];
}

static inline bool reclaim_is_needed(const sill_store *store)
{
    const sill_pool *pool = store->pool;
    return heap_pressure(&pool->heap) > pool->limit_bytes || is_spill_due(pool) ||
           store->caller_must_work;
}

static inline sill_status reclaim_if_needed(sill_store *store, sill_error *error)
{
    return UNLIKELY(reclaim_is_needed(store)) ? reclaim(store, 0, error) : SILL_OK;
}

/* After writes, of which the next meets any failure. */
static inline void reclaim_if_over(sill_store *store)
{
    if (UNLIKELY(!heap_has_room(store->heap, 0))) {
        (void)reclaim(store, 0, NULL);
    }
}

/* Takes memory that is not on disk yet one step toward it, or returns SILL_NOT_FOUND. */
sill_status reclaim_by_spilling(sill_store *store, sill_error *error);

/* Under the store's lock. */
void reclaim_cached(sill_store *store, size_t bytes);

#endif
