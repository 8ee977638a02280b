/* A store, and how its parts fit.
 *
 *   store -> tables -> buckets -> an active hot table over a stack of layers
 *
 *  S1  Writes go only to a bucket's active table, and read no disk unless they ask for old values.
 *  S2  Freezing makes the active table the newest layer. A layer's entries never change, so views,
 *      checkpoints and jobs share layers and copy nothing.
 *  S3  A layer is in memory, on disk or both, and loses its memory only once it has a run.
 *  S4  A merge replaces neighbouring layers of a live bucket; snapshots keep those that they had.
 *  S5  Jobs plan and install under the store's mutex, and do their work without it.
 *  S6  Whoever locks the store first makes the writes in its backlog, so none is ever missed. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "recovery/history.h"
#include "store/pool.h"
#include "store/reader.h"

/* Memory of one kind that is counted for a store and its pool. */
struct charge {
    enum memory_kind kind;
    size_t bytes;
};

enum {
    BACKLOG_MEMORY_BYTES = 8192,
    FILE_PLAN_CREDIT_PER_RUN = 8,
    FILE_PLAN_CREDIT_PER_JOB = 1024
};

struct sill_store {
    sill_pool *pool;
    struct heap *heap;
    struct pool_member member;
    char *directory;
    uint32_t flags;
    struct group_space groups;
    uint64_t seed;
    struct file_set files;
    _Atomic uint64_t generation; /* Changed only under the mutex. */
    atomic_bool closing;
    atomic_bool caller_must_work; /* There is no worker, or merges have fallen far behind. */

    pthread_mutex_t history_mutex; /* Held across syncs. The mutex below is only in a restore. */
    struct history history;

    pthread_mutex_t mutex; /* For all that follows, and all that the tables hold. */
    pthread_cond_t job_ended;
    sill_table **tables; /* By name. Also the handles of tables that do not exist at present. */
    size_t table_count;
    size_t table_capacity;
    struct list frozen_layers; /* Every layer is in one of these three, oldest first. */
    struct list cached_layers;
    struct list disk_layers;
    size_t layer_count;
    struct list active_buckets;  /* Those with an active table. */
    struct list changed_buckets; /* Those that may have a merge due. */
    /* Looking for files to rewrite visits every layer, so it waits until jobs and dead runs have
     * earned that much. */
    size_t file_plan_credit;
    sill_table *streak;      /* Its single writes were the last to hold the mutex. */
    struct backlog *backlog; /* Empty without a streak. */
    struct store_reader reader;
    struct charge reader_charge;
    bool released_runs; /* Since the lock was taken, so files may have died. */
    unsigned running_jobs;
    struct list large_spills; /* The running jobs that a helper could share, oldest first. */
    uint64_t ended_jobs;
    uint64_t jobs_when_caught_up; /* For store/disk_cap.c. */
    bool merge_failed; /* Merges pause until a spill succeeds, or the host asks for them. */

    struct list views;
    struct list exports;
    struct list checkpoints; /* Begun. */
    int64_t current_id;      /* -1 without a checkpoint. */
    uint64_t restored_token;
    uint64_t restore_count;
    uint64_t last_sequence;
    sill_error poison; /* A failed sync or a lost write, which only a restore clears. */
    sill_store_stats stats;
};

void store_end_streak(sill_store *store);

static inline void store_catch_up(sill_store *store)
{
    if (store->streak != NULL) {
        store_end_streak(store);
    }
}

static inline void store_lock(sill_store *store)
{
    pthread_mutex_lock(&store->mutex);
    store_catch_up(store);
}

/* Gives up the lock until some job has ended, or for no reason. */
static inline void store_wait_for_job(sill_store *store)
{
    pthread_cond_wait(&store->job_ended, &store->mutex);
    store_catch_up(store);
}

void store_charge(sill_store *store, struct charge *charge, enum memory_kind kind, size_t bytes);

/* Has the files that died under the lock deleted, which takes milliseconds each. */
void store_reap_soon(sill_store *store);

static inline void store_unlock(sill_store *store)
{
    const size_t reader_bytes =
        store_reader_bytes(&store->reader) + (store->backlog != NULL ? BACKLOG_MEMORY_BYTES : 0);
    if (reader_bytes != store->reader_charge.bytes) {
        store_charge(store, &store->reader_charge, MEMORY_READERS, reader_bytes);
    }
    const bool reaps = store->released_runs;
    store->released_runs = false;
    pthread_mutex_unlock(&store->mutex);
    if (UNLIKELY(reaps)) {
        store_reap_soon(store);
    }
}

static inline bool store_is_read_only(const sill_store *store)
{
    return (store->flags & SILL_STORE_READ_ONLY) != 0;
}

sill_status store_refuse_read_only(const sill_store *store, sill_error *error);
/* Under the lock. */
sill_status store_check_writable(const sill_store *store, sill_error *error);

/* Takes the lock. */
void store_poison(sill_store *store, const sill_error *cause);

/* Has the store's jobs looked at: by a worker, or else in a later call. */
void store_schedule(sill_store *store);

/* Turns damage into SILL_GONE if it is only that a writer took the checkpoint `token` away. */
sill_status store_explain(const sill_store *store, uint64_t token, sill_status status,
                          sill_error *error);

#endif
