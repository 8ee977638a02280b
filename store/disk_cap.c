#include "store/disk_cap.h"

#include <inttypes.h>

#include "store/job.h"
#include "store/reclaim.h"

enum sixteenths {
    FOR_WRITES_AHEAD_OF_MERGES = 8,
    FOR_WRITES = 14,
    FOR_FREEING = 15
};

enum {
    RECORD_BYTES_MAX = 96, /* Beside its key and value, with its share of an index. */
    KEY_COPIES_MAX = 4     /* In its record, and as the fence of a block, a segment and a part. */
};
#define EMPTY_FILE_BYTES (32 * KIB)

/* The most that spilling all memory could write. Entries are smaller on disk, but for long keys:
 * each block repeats its first, and each block of a list the list's. */
static uint64_t spill_bytes_max(const sill_pool *pool)
{
    const uint64_t bytes =
        pool->bytes[MEMORY_ACTIVE] + pool->bytes[MEMORY_FROZEN] + pool->bytes[MEMORY_WRITING];
    const uint64_t key_size = pool->longest_key_size;
    return bytes + bytes / KIB * (size_min(key_size, 2 * KIB) + key_size / 4);
}

static bool has_room(const sill_pool *pool, enum sixteenths share, uint64_t bytes)
{
    return pool->files.disk_bytes + spill_bytes_max(pool) + pool->store_count * EMPTY_FILE_BYTES +
               bytes <=
           pool->disk_bytes_max / 16 * share;
}

static sill_status refuse(const sill_store *store, const char *what, sill_error *error)
{
    return error_set(error, SILL_FULL,
                     "%s: no room for %s under the pool's disk cap of %" PRIu64
                     " bytes (disk_bytes_max), of which %zu are in use; purge, then checkpoint "
                     "and commit",
                     store->directory, what, store->pool->disk_bytes_max,
                     (size_t)store->pool->files.disk_bytes);
}

static bool has_room_for_ops(sill_pool *pool, const sill_op *ops, size_t count)
{
    enum sixteenths share = FOR_FREEING;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (ops[i].kind == SILL_OP_GET) {
            continue;
        }
        const size_t key_size = ops[i].address.key.size + ops[i].address.field.size;
        bytes += RECORD_BYTES_MAX + KEY_COPIES_MAX * key_size;
        if (ops[i].kind != SILL_OP_DELETE) {
            bytes += ops[i].value.size;
            share = FOR_WRITES;
        }
        if (key_size > pool->longest_key_size) {
            pool->longest_key_size = key_size;
        }
    }
    return bytes == 0 || has_room(pool, share, bytes);
}

/* Under the store's lock. */
static bool may_be_ahead_of_merges(const sill_store *store)
{
    const sill_pool *pool = store->pool;
    return store->ended_jobs != store->jobs_when_caught_up &&
           pool->files.disk_bytes > pool->disk_bytes_max / 16 * FOR_WRITES_AHEAD_OF_MERGES;
}

bool disk_cap_admits(sill_store *store, const sill_op *ops, size_t count)
{
    size_t gets = 0;
    while (gets < count && ops[gets].kind == SILL_OP_GET) {
        gets++;
    }
    return gets == count ||
           (has_room_for_ops(store->pool, ops, count) && !may_be_ahead_of_merges(store));
}

/* What is set aside is far more than a spill writes, and a merge that is running will free its
 * inputs. So the disk is called full only once both have had their turn. */
sill_status disk_cap_make_room(sill_store *store, const sill_op *ops, size_t count,
                               sill_error *error)
{
    sill_pool *pool = store->pool;
    sill_status status = SILL_OK;
    while (status == SILL_OK && !has_room_for_ops(pool, ops, count) &&
           spill_bytes_max(pool) > pool->disk_bytes_max / 32) {
        status = reclaim_by_spilling(store, error);
        if (spill_bytes_max(pool) == 0) {
            pool->longest_key_size = 0; /* It is on disk now. */
        }
    }
    TRY(status);
    store_lock(store);
    const bool catches_up = !disk_cap_admits(store, ops, count);
    store_unlock(store);
    if (catches_up) {
        (void)jobs_drain(store, JOB_SPILL | JOB_MERGE, NULL);
        file_set_reap(&store->files);
        store_lock(store);
        store->jobs_when_caught_up = store->ended_jobs;
        store_unlock(store);
    }
    return has_room_for_ops(pool, ops, count) ? SILL_OK : refuse(store, "more writes", error);
}

sill_status disk_cap_guard_merge(void *context, sill_error *error)
{
    const sill_store *store = context;
    return has_room(store->pool, FOR_FREEING, 0) ? SILL_OK : refuse(store, "a merge", error);
}

sill_status disk_cap_admit_manifest(const sill_store *store, size_t size, sill_error *error)
{
    const sill_pool *pool = store->pool;
    return !disk_is_capped(pool) || pool->files.disk_bytes + size <= pool->disk_bytes_max
               ? SILL_OK
               : refuse(store, "a manifest", error);
}
