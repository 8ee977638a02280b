#include "store/pool.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/options.h"
#include "store/job.h"

#define DEFAULT_MEMORY_BYTES (256 * MIB)
#define WORK_SPARE_BYTES MIB

static void wake_for_stretches(void *context)
{
    sill_pool *pool = context;
    pthread_mutex_lock(&pool->mutex);
    pool->stretches_wait = true;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_signal(&pool->work_queued);
}

/* One step for each turn, so that stores take turns, and the most urgent first: writers wait for
 * spills. A job that ends queues its store again. */
static void take_turn(sill_pool *pool, struct pool_member *member)
{
    if (job_run(member->store, JOB_SPILL, NULL) == SILL_OK) {
        return;
    }
    if (file_set_reap_one(&member->store->files)) {
        pool_enqueue(pool, member);
    } else {
        (void)job_run(member->store, JOB_MERGE, NULL);
    }
}

static void *work(void *argument)
{
    sill_pool *pool = argument;
    pthread_mutex_lock(&pool->mutex);
    while (!pool->stopping) {
        if (!list_is_empty(&pool->queue)) {
            struct pool_member *member =
                CONTAINER_OF(pool->queue.next, struct pool_member, queue_link);
            list_remove(&member->queue_link);
            member->visitors++;
            pthread_mutex_unlock(&pool->mutex);
            take_turn(pool, member);
            pool_end_visit(pool, member);
        } else if (pool->stretches_wait) {
            pool->stretches_wait = false;
            pthread_mutex_unlock(&pool->mutex);
            if (stretch_queue_serve(&pool->stretches)) {
                pool->stretches_wait = true;
            }
        } else {
            pthread_cond_wait(&pool->work_queued, &pool->mutex);
            continue;
        }
        pthread_mutex_lock(&pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

static sill_status start_workers(sill_pool *pool, unsigned count, sill_error *error)
{
    /* Signals belong to the host's own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = 0;
    while (pool->worker_count < count && failure == 0) {
        failure = pthread_create(&pool->workers[pool->worker_count], NULL, work, pool);
        pool->worker_count += failure == 0;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure == 0 ? SILL_OK
                        : error_set(error, SILL_NO_MEMORY, "the system refused to start a thread");
}

static unsigned default_open_files(void)
{
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    return (unsigned)size_clamp(limit.rlim_cur / 4, 4, 1024);
}

static sill_status read_options(const sill_pool_options *given, sill_pool_options *options,
                                sill_error *error)
{
    TRY(options_read(options, sizeof *options, given, "sill_pool_options", error));
    TRY(options_check_flags(options->flags, SILL_POOL_NO_WORKERS, "sill_pool_options", error));
    if (options->memory_bytes != 0 && options->memory_bytes < SILL_MEMORY_BYTES_MIN) {
        return error_set(
            error, SILL_LIMIT,
            "a budget of %zu bytes is below the limit of 1 MiB (SILL_MEMORY_BYTES_MIN)",
            (size_t)options->memory_bytes);
    }
    if (options->disk_bytes_max != 0 && options->disk_bytes_max < SILL_DISK_BYTES_MIN) {
        return error_set(
            error, SILL_LIMIT,
            "a disk cap of %zu bytes is below the limit of 1 MiB (SILL_DISK_BYTES_MIN)",
            (size_t)options->disk_bytes_max);
    }
    if (options->workers > SILL_WORKERS_MAX) {
        return error_set(error, SILL_LIMIT,
                         "%u workers are past the limit of %u (SILL_WORKERS_MAX)", options->workers,
                         SILL_WORKERS_MAX);
    }
    const bool none = (options->flags & SILL_POOL_NO_WORKERS) != 0;
    if (none && options->workers > 0) {
        return error_set(error, SILL_INVALID,
                         "SILL_POOL_NO_WORKERS is set, but `workers` is not 0");
    }
    options->workers += !none && options->workers == 0;
    options->memory_bytes = options->memory_bytes == 0
                                ? DEFAULT_MEMORY_BYTES
                                : size_min(options->memory_bytes, SIZE_MAX / 16);
    options->mapped_bytes_max =
        options->mapped_bytes_max == 0 ? SIZE_MAX : options->mapped_bytes_max;
    options->open_files_max =
        options->open_files_max == 0 ? default_open_files() : options->open_files_max;
    return SILL_OK;
}

sill_status sill_pool_open(const sill_pool_options *options, sill_pool **pool, sill_error *error)
{
    REQUIRE_ARGUMENT(pool, error);
    *pool = NULL;
    sill_pool_options chosen;
    TRY(read_options(options, &chosen, error));
    TRY(pack_file_check_library(error));
    sill_pool *made = malloc(sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    /* A call allocates before anyone can make room, so that much is kept free. */
    const size_t headroom = size_min(chosen.memory_bytes / 16, 16 * MIB);
    *made =
        (sill_pool){.reader_bytes_max = size_max(headroom, MIB),
                    .limit_bytes = chosen.memory_bytes - headroom - heap_slack(chosen.memory_bytes),
                    .disk_bytes_max = chosen.disk_bytes_max,
                    .mutex = PTHREAD_MUTEX_INITIALIZER,
                    .work_queued = PTHREAD_COND_INITIALIZER,
                    .progress = PTHREAD_COND_INITIALIZER,
                    .references = 1,
                    .free_job_slots = (unsigned)size_max(chosen.workers + 1, 2)};
    heap_init(&made->heap, chosen.memory_bytes);
    heap_init(&made->work_heap, WORK_SPARE_BYTES);
    file_cache_init(&made->files, chosen.open_files_max, chosen.mapped_bytes_max);
    stretch_queue_init(&made->stretches, wake_for_stretches, made);
    list_init(&made->members);
    list_init(&made->queue);
    pool_note_calm(made);
    const sill_status status = start_workers(made, chosen.workers, error);
    if (status != SILL_OK) {
        pool_release(made);
        return status;
    }
    *pool = made;
    return SILL_OK;
}

void pool_release(sill_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    const bool last = --pool->references == 0;
    pool->stopping = last;
    pthread_cond_broadcast(&pool->work_queued);
    pthread_mutex_unlock(&pool->mutex);
    if (!last) {
        return;
    }
    for (unsigned i = 0; i < pool->worker_count; i++) {
        pthread_join(pool->workers[i], NULL);
    }
    SILL_ASSERT(heap_pressure(&pool->heap) == 0 && heap_pressure(&pool->work_heap) == 0);
    stretch_queue_destroy(&pool->stretches);
    file_cache_destroy(&pool->files);
    heap_destroy(&pool->work_heap);
    heap_destroy(&pool->heap);
    pthread_cond_destroy(&pool->progress);
    pthread_cond_destroy(&pool->work_queued);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

void sill_pool_close(sill_pool *pool)
{
    if (pool != NULL) {
        pool_release(pool);
    }
}

sill_status sill_pool_get_stats(sill_pool *pool, sill_pool_stats *stats, sill_error *error)
{
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(stats, error);
    const sill_pool_stats result = {.open_files = pool->files.open_count,
                                    .memory_bytes = pool->heap.used_bytes,
                                    .memory_bytes_peak = pool->heap.peak_bytes,
                                    .mapped_bytes = pool->files.mapped_bytes,
                                    .stalls = pool->stalls,
                                    .disk_bytes = pool->files.disk_bytes};
    return options_write(stats, &result, sizeof result, "sill_pool_stats", error);
}

void pool_join(sill_pool *pool, struct pool_member *member, sill_store *store)
{
    member->store = store;
    list_init(&member->link);
    list_init(&member->queue_link);
    pthread_mutex_lock(&pool->mutex);
    list_move_last(&pool->members, &member->link);
    pool->references++;
    pool->store_count++;
    pthread_mutex_unlock(&pool->mutex);
}

void pool_leave(sill_pool *pool, struct pool_member *member)
{
    pthread_mutex_lock(&pool->mutex);
    member->leaving = true;
    pool->store_count--;
    list_remove(&member->link);
    list_remove(&member->queue_link);
    while (member->visitors > 0) {
        pthread_cond_wait(&pool->progress, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
}

void pool_enqueue(sill_pool *pool, struct pool_member *member)
{
    pthread_mutex_lock(&pool->mutex);
    if (!member->leaving && list_is_empty(&member->queue_link)) {
        list_move_last(&pool->queue, &member->queue_link);
        pthread_cond_signal(&pool->work_queued);
    }
    pthread_mutex_unlock(&pool->mutex);
}

struct pool_member *pool_visit_largest(sill_pool *pool, enum memory_kind kind,
                                       const struct pool_member *caller)
{
    if (pool->bytes[kind] == 0) {
        return NULL;
    }
    const bool needs_spill = kind == MEMORY_ACTIVE || kind == MEMORY_FROZEN;
    struct pool_member *largest = NULL;
    size_t largest_bytes = 0;
    pthread_mutex_lock(&pool->mutex);
    LIST_EACH (link, &pool->members) {
        struct pool_member *member = CONTAINER_OF(link, struct pool_member, link);
        const size_t bytes = member->bytes[kind];
        if (bytes > largest_bytes && (!needs_spill || !member->spill_failed || member == caller)) {
            largest = member;
            largest_bytes = bytes;
        }
    }
    if (largest != NULL) {
        largest->visitors++;
    }
    pthread_mutex_unlock(&pool->mutex);
    return largest;
}

void pool_end_visit(sill_pool *pool, struct pool_member *member)
{
    pthread_mutex_lock(&pool->mutex);
    if (--member->visitors == 0 && member->leaving) {
        pthread_cond_broadcast(&pool->progress);
    }
    pthread_mutex_unlock(&pool->mutex);
}

void pool_take_job_slot(sill_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    while (pool->free_job_slots == 0) {
        pthread_cond_wait(&pool->progress, &pool->mutex);
    }
    pool->free_job_slots--;
    pthread_mutex_unlock(&pool->mutex);
}

void pool_return_job_slot(sill_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pool->free_job_slots++;
    pthread_cond_broadcast(&pool->progress);
    pthread_mutex_unlock(&pool->mutex);
}

void pool_wait_for_spill(sill_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    if (pool->bytes[MEMORY_WRITING] > 0) {
        pthread_cond_wait(&pool->progress, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
}

void pool_note_spill(sill_pool *pool)
{
    pool->spilled_lately = true;
    pool->spill_at_bytes = pool->worker_count > 0 ? pool->limit_bytes / 2 : pool->limit_bytes;
}

void pool_note_calm(sill_pool *pool)
{
    if (!atomic_exchange(&pool->spilled_lately, false)) {
        pool->spill_at_bytes =
            pool->worker_count > 0 ? pool->limit_bytes / 8 * 7 : pool->limit_bytes;
    }
}
