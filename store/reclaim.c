#include "store/reclaim.h"

#include <stdlib.h>

#include "store/backlog.h"
#include "store/job.h"
#include "store/table.h"

void reclaim_cached(sill_store *store, size_t bytes)
{
    size_t dropped = 0;
    LIST_EACH (link, &store->cached_layers) {
        if (dropped >= bytes) {
            return;
        }
        struct layer *layer = CONTAINER_OF(link, struct layer, link);
        dropped += layer->charge.bytes;
        layer_drop_memory(layer);
    }
}

/* What will be needed last comes first: buckets that the host is done with, then the latest, since
 * the oldest open window is the next to fire. */
static int by_coldness(const void *a, const void *b)
{
    const struct bucket *left = *(struct bucket *const *)a;
    const struct bucket *right = *(struct bucket *const *)b;
    const bool left_done = left->times.last < left->contents->time_hint;
    const bool right_done = right->times.last < right->contents->time_hint;
    if (left_done != right_done) {
        return left_done ? -1 : 1;
    }
    const int by_time = COMPARE(right->times.last, left->times.last);
    return by_time != 0 ? by_time : COMPARE(right->charge.bytes, left->charge.bytes);
}

/* Freezes at least half of the store's active memory, but no bucket far smaller than the others:
 * that is likely one that has just opened, and would make a tiny run at every spill. */
static sill_status freeze_coldest(sill_store *store, sill_error *error)
{
    const size_t active_bytes = store->member.bytes[MEMORY_ACTIVE];
    size_t capacity = 0;
    LIST_EACH (link, &store->active_buckets) {
        capacity++;
    }
    struct bucket **buckets =
        heap_alloc(&store->pool->work_heap, capacity * ARRAY_ITEM_SIZE(buckets));
    if (buckets == NULL) {
        return buckets_freeze_all(store, error);
    }
    size_t count = 0;
    LIST_EACH (link, &store->active_buckets) {
        struct bucket *bucket = CONTAINER_OF(link, struct bucket, active_link);
        if (bucket->charge.bytes * capacity * 4 >= active_bytes) {
            buckets[count++] = bucket;
        }
    }
    qsort(buckets, count, ARRAY_ITEM_SIZE(buckets), by_coldness);
    sill_status status = SILL_OK;
    for (size_t i = 0;
         i < count && status == SILL_OK && store->member.bytes[MEMORY_ACTIVE] > active_bytes / 2;
         i++) {
        status = bucket_freeze(store, buckets[i], error);
    }
    ARRAY_FREE(&store->pool->work_heap, buckets, capacity);
    return status;
}

static sill_status reclaim_from(sill_store *victim, enum memory_kind kind, size_t bytes,
                                sill_error *error)
{
    if (kind == MEMORY_WRITING) {
        return job_help(victim, error);
    }
    if (kind == MEMORY_FROZEN) {
        const sill_status status = job_run(victim, JOB_SPILL | JOB_RETRY, error);
        return status < 0 ? status : SILL_OK;
    }
    sill_status status = SILL_OK;
    store_lock(victim);
    if (kind == MEMORY_CACHED) {
        reclaim_cached(victim, bytes);
    } else if (kind == MEMORY_READERS) {
        store_reader_clear(&victim->reader);
        backlog_free(victim);
    } else {
        pool_note_spill(victim->pool);
        status = freeze_coldest(victim, error);
        if (status != SILL_OK) {
            victim->member.spill_failed = true;
        }
    }
    store_unlock(victim);
    return status;
}

/* Takes memory of one kind a step toward freedom, in the store that has the most. Returns
 * SILL_NOT_FOUND if none has any. Another store's failure is left for that store to report. */
static sill_status reclaim_kind(sill_store *store, enum memory_kind kind, size_t bytes,
                                sill_error *error)
{
    struct pool_member *member = pool_visit_largest(store->pool, kind, &store->member);
    if (member == NULL) {
        return SILL_NOT_FOUND;
    }
    const bool own = member == &store->member;
    const sill_status status = reclaim_from(member->store, kind, bytes, own ? error : NULL);
    pool_end_visit(store->pool, member);
    return own || status >= 0 ? status : SILL_OK;
}

/* Where something else fills the budget, such as the list of a million buckets, writes still get
 * this much, rather than a spill each. */
static size_t least_spill_bytes(const sill_pool *pool)
{
    return pool->limit_bytes / 8;
}

static sill_status spill_step(sill_store *store, sill_error *error)
{
    sill_pool *pool = store->pool;
    const bool spilling = pool->bytes[MEMORY_WRITING] > 0;
    const bool may_freeze =
        pool->bytes[MEMORY_ACTIVE] >= least_spill_bytes(pool) * (spilling ? 2 : 1);
    /* Freezing comes first if a worker would otherwise have nothing to go on with. */
    const bool freezes_first = may_freeze && pool->bytes[MEMORY_FROZEN] == 0;
    sill_status status =
        freezes_first ? reclaim_kind(store, MEMORY_ACTIVE, 0, error) : SILL_NOT_FOUND;
    status = status == SILL_NOT_FOUND ? reclaim_kind(store, MEMORY_WRITING, 0, error) : status;
    status = status == SILL_NOT_FOUND ? reclaim_kind(store, MEMORY_FROZEN, 0, error) : status;
    if (status == SILL_NOT_FOUND && may_freeze) {
        status = reclaim_kind(store, MEMORY_ACTIVE, 0, error);
    }
    if (status == SILL_NOT_FOUND && spilling) {
        pool_wait_for_spill(pool);
        status = SILL_OK;
    }
    return status;
}

/* The cheapest step first. Returns SILL_NOT_FOUND if there is nothing more to be had. */
static sill_status reclaim_step(sill_store *store, size_t bytes, bool *stalled, sill_error *error)
{
    sill_pool *pool = store->pool;
    sill_status status = reclaim_kind(store, MEMORY_CACHED, bytes, error);
    if (status == SILL_NOT_FOUND && pool->bytes[MEMORY_READERS] > pool->limit_bytes / 4) {
        status = reclaim_kind(store, MEMORY_READERS, bytes, error);
    }
    if (status != SILL_NOT_FOUND) {
        return status;
    }
    status = spill_step(store, error);
    *stalled |= status != SILL_NOT_FOUND;
    /* A spill may have ended since the first look. */
    return status == SILL_NOT_FOUND ? reclaim_kind(store, MEMORY_CACHED, bytes, error) : status;
}

sill_status reclaim_by_spilling(sill_store *store, sill_error *error)
{
    sill_status status = reclaim_kind(store, MEMORY_FROZEN, 0, error);
    if (status == SILL_NOT_FOUND && store->pool->bytes[MEMORY_WRITING] > 0) {
        pool_wait_for_spill(store->pool);
        status = SILL_OK;
    }
    return status == SILL_NOT_FOUND ? reclaim_kind(store, MEMORY_ACTIVE, 0, error) : status;
}

/* A job that fails is not tried again here; whoever needs its result gets the error. */
static void do_due_jobs(sill_store *store)
{
    const unsigned kinds = store->pool->worker_count > 0 ? JOB_MERGE : JOB_SPILL | JOB_MERGE;
    while (atomic_exchange(&store->caller_must_work, false) &&
           job_run(store, kinds, NULL) != SILL_NOT_FOUND) {
    }
}

sill_status reclaim(sill_store *store, size_t extra_bytes, sill_error *error)
{
    sill_pool *pool = store->pool;
    if (pool->worker_count > 0 && is_spill_due(pool) &&
        pool->bytes[MEMORY_ACTIVE] >= 2 * least_spill_bytes(pool)) {
        TRY(reclaim_kind(store, MEMORY_ACTIVE, 0, error));
    }
    bool stalled = false;
    sill_status status = SILL_OK;
    for (size_t needed; status == SILL_OK &&
                        (needed = heap_pressure(&pool->heap) + extra_bytes) > pool->limit_bytes;) {
        status = reclaim_step(store, needed - pool->limit_bytes, &stalled, error);
    }
    if (stalled) {
        pool->stalls++;
    }
    TRY(status);
    do_due_jobs(store);
    return SILL_OK;
}
