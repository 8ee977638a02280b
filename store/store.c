#include "store/store.h"

#include "base/options.h"
#include "store/backlog.h"
#include "store/checkpoint.h"
#include "store/export.h"
#include "store/job.h"
#include "store/reclaim.h"
#include "store/table.h"
#include "store/view.h"

enum {
    KNOWN_FLAGS = SILL_STORE_READ_ONLY | SILL_STORE_MUST_EXIST | SILL_STORE_AT_CHECKPOINT |
                  SILL_STORE_VERIFY | SILL_STORE_KEEP_FORKS | SILL_STORE_HOLD_FILES,
    READ_ONLY_ATTEMPTS = 16,
};

void store_charge(sill_store *store, struct charge *charge, enum memory_kind kind, size_t bytes)
{
    store->member.bytes[kind] += bytes;
    store->pool->bytes[kind] += bytes;
    store->member.bytes[charge->kind] -= charge->bytes;
    store->pool->bytes[charge->kind] -= charge->bytes;
    *charge = (struct charge){kind, bytes};
}

sill_status store_refuse_read_only(const sill_store *store, sill_error *error)
{
    if (store_is_read_only(store)) {
        return error_set(error, SILL_READ_ONLY, "%s: the store was opened read-only",
                         store->directory);
    }
    return SILL_OK;
}

sill_status store_check_writable(const sill_store *store, sill_error *error)
{
    TRY(store_refuse_read_only(store, error));
    if (store->poison.status != SILL_OK) {
        error_format(error, store->poison.status, store->poison.system_errno,
                     "the store takes no writes until it is restored, after this failure: %s",
                     store->poison.message);
    }
    return store->poison.status;
}

void store_poison(sill_store *store, const sill_error *cause)
{
    store_lock(store);
    store->poison = *cause;
    store_unlock(store);
}

void store_schedule(sill_store *store)
{
    if (store->pool->worker_count > 0) {
        pool_enqueue(store->pool, &store->member);
    } else {
        store->caller_must_work = true;
    }
}

void store_reap_soon(sill_store *store)
{
    if (store->pool->worker_count == 0) {
        file_set_reap(&store->files);
    } else if (store->files.has_dead) {
        store_schedule(store);
    }
}

sill_status store_explain(const sill_store *store, uint64_t token, sill_status status,
                          sill_error *error)
{
    return store_is_read_only(store)
               ? history_explain(store->directory, store->heap, token, status, error)
               : status;
}

static sill_status read_options(const sill_store_options *given, sill_store_options *options,
                                sill_error *error)
{
    TRY(options_read(options, sizeof *options, given, "sill_store_options", error));
    TRY(options_check_flags(options->flags, KNOWN_FLAGS, "sill_store_options", error));
    TRY(options_check_reserved(options->reserved, "sill_store_options", error));
    if (options->group_count > SILL_GROUPS_MAX) {
        return error_set(error, SILL_LIMIT, "%u groups are past the limit of %u (SILL_GROUPS_MAX)",
                         options->group_count, SILL_GROUPS_MAX);
    }
    if (!groups_are_default(options->groups)) {
        TRY(groups_check(options->groups,
                         options->group_count > 0 ? options->group_count : SILL_GROUPS_MAX, error));
    }
    if ((options->flags & SILL_STORE_AT_CHECKPOINT) == 0) {
        options->checkpoint_id = SILL_CHECKPOINT_CURRENT;
    }
    return SILL_OK;
}

static sill_store *store_new(sill_pool *pool, const char *directory, uint32_t flags)
{
    const size_t directory_size = strlen(directory) + 1;
    sill_store *store = heap_alloc(&pool->heap, sizeof *store + directory_size);
    if (store == NULL) {
        return NULL;
    }
    *store = (sill_store){.pool = pool,
                          .heap = &pool->heap,
                          .directory = (char *)(store + 1),
                          .flags = flags,
                          .seed = random_u64(),
                          .history_mutex = PTHREAD_MUTEX_INITIALIZER,
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .job_ended = PTHREAD_COND_INITIALIZER};
    memcpy(store->directory, directory, directory_size);
    file_set_init(&store->files, store->directory, &pool->heap, &pool->work_heap, &pool->files);
    store->files.charges_disk = !store_is_read_only(store);
    history_init(&store->history, &store->files, flags);
    store_reader_init(&store->reader, &pool->heap, pool->reader_bytes_max);
    store->reader.budget.stretches = pool->worker_count > 0 ? &pool->stretches : NULL;
    list_init(&store->frozen_layers);
    list_init(&store->cached_layers);
    list_init(&store->disk_layers);
    list_init(&store->active_buckets);
    list_init(&store->changed_buckets);
    list_init(&store->large_spills);
    list_init(&store->views);
    list_init(&store->exports);
    list_init(&store->checkpoints);
    pool_join(pool, &store->member, store);
    return store;
}

static sill_status load(sill_store *store, const sill_store_options *options, sill_error *error)
{
    const struct group_space groups = {options->group_count, options->groups};
    sill_status status = history_open(&store->history, groups, error);
    if (status != SILL_OK) {
        return status;
    }
    const struct catalog *catalog = &store->history.catalog;
    store->groups = catalog->groups;
    store->last_sequence = catalog_last_sequence(catalog);
    store->files.expects_syncs = catalog->count > 0;
    status = sill_store_restore(store, options->checkpoint_id, 0, error);
    if (status != SILL_OK) {
        return status;
    }
    pthread_mutex_lock(&store->history_mutex);
    status = history_sweep(&store->history, error);
    pthread_mutex_unlock(&store->history_mutex);
    return status;
}

sill_status sill_store_open(sill_pool *pool, const char *directory,
                            const sill_store_options *options, sill_store **store,
                            sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    *store = NULL;
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(directory, error);
    sill_store_options chosen;
    TRY(read_options(options, &chosen, error));
    struct path path;
    sill_status status = directory_find(directory, history_may_create(chosen.flags), &path, error);
    /* A writer may drop its current checkpoint between our reading the catalog and the manifest. */
    for (int attempt = 1; status == SILL_OK; attempt++) {
        sill_store *made = store_new(pool, path.text, chosen.flags);
        status = made != NULL ? load(made, &chosen, error) : error_no_memory(error);
        if (status == SILL_OK) {
            *store = made;
            break;
        }
        sill_store_close(made);
        status = status == SILL_GONE && attempt < READ_ONLY_ATTEMPTS ? SILL_OK : status;
    }
    return status;
}

void sill_store_close(sill_store *store)
{
    if (store == NULL) {
        return;
    }
    sill_pool *pool = store->pool;
    store->closing = true;
    pool_leave(pool, &store->member);
    store_lock(store);
    checkpoints_free_all(store);
    views_free_all(store);
    exports_free_all(store);
    tables_free_all(store);
    backlog_free(store);
    store_reader_clear(&store->reader);
    store_unlock(store);
    history_close(&store->history);
    file_set_destroy(&store->files);
    pthread_cond_destroy(&store->job_ended);
    pthread_mutex_destroy(&store->mutex);
    pthread_mutex_destroy(&store->history_mutex);
    heap_free(&pool->heap, store, sizeof *store + strlen(store->directory) + 1);
    pool_release(pool);
}

sill_status sill_store_spill(sill_store *store, sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    store_lock(store);
    const sill_status status = buckets_freeze_all(store, error);
    store_unlock(store);
    TRY(status);
    TRY(jobs_drain(store, JOB_SPILL | JOB_RETRY, error));
    store_lock(store);
    reclaim_cached(store, SIZE_MAX);
    store_reader_clear(&store->reader);
    store_unlock(store);
    return SILL_OK;
}

sill_status sill_store_settle(sill_store *store, sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    return jobs_drain(store, JOB_SPILL | JOB_MERGE | JOB_RETRY, error);
}

sill_status sill_store_get_stats(sill_store *store, sill_store_stats *stats, sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(stats, error);
    store_lock(store);
    sill_store_stats result = store->stats;
    result.group_count = store->groups.count;
    result.groups = store->groups.owned;
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        result.memory_bytes += store->member.bytes[kind];
    }
    store_unlock(store);
    file_set_totals(&store->files, &result.files, &result.disk_bytes);
    return options_write(stats, &result, sizeof result, "sill_store_stats", error);
}

uint32_t sill_group_of_key(sill_bytes key, uint32_t group_count)
{
    const size_t size = key.data != NULL ? key.size : 0;
    return group_count > 1 ? (uint32_t)(checksum(key.data, size) % group_count) : 0;
}

uint64_t sill_store_generation(const sill_store *store)
{
    return store != NULL ? store->generation : 0;
}
