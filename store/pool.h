/* A pool: the budget, the open files and the workers that its stores share.
 *
 * Locks are taken in this order: a store's history mutex, its own mutex, the pool's. Nothing waits
 * for memory, a job slot or a job while it holds a store's mutex, so any thread may take any
 * store's mutex to reclaim its memory. */
#ifndef STORE_POOL_H
#define STORE_POOL_H

#include "base/heap.h"
#include "sill/store.h"
#include "spill/stretch.h"

/* What memory is doing, which says what it takes to get it back. */
enum memory_kind {
    MEMORY_ACTIVE,  /* Taking writes: freeze it, write it, drop it. */
    MEMORY_FROZEN,  /* Waiting for a job. */
    MEMORY_WRITING, /* In a job. */
    MEMORY_CACHED,  /* On disk too: drop it. */
    MEMORY_READERS, /* Cursors and segment tables: drop them. */
    MEMORY_KINDS,
};

/* A store's place in its pool. All but `bytes` is under the pool's mutex. */
struct pool_member {
    sill_store *store;
    struct list link;
    struct list queue_link;
    unsigned visitors; /* Threads at work on the store that its owner does not know of. */
    bool leaving;
    atomic_size_t bytes[MEMORY_KINDS];
    atomic_bool spill_failed; /* Only its own calls try again, so that they get the error. */
};

struct sill_pool {
    struct heap heap;
    struct heap work_heap; /* Jobs' buffers: bounded, and part of the 8 MiB beside the budget. */
    struct file_cache files;
    struct stretch_queue stretches;
    size_t reader_bytes_max;      /* For the cursors of one store. */
    size_t limit_bytes;           /* Above it, calls wait for room. */
    atomic_size_t spill_at_bytes; /* Above it, a worker starts to spill. */
    atomic_bool spilled_lately;
    atomic_size_t bytes[MEMORY_KINDS];
    atomic_size_t stalls;
    uint64_t disk_bytes_max; /* 0 for no cap. The next two are for store/disk_cap.c. */
    atomic_size_t longest_key_size;
    atomic_size_t store_count;

    pthread_mutex_t mutex;
    pthread_cond_t work_queued;
    pthread_cond_t progress; /* A job ended, or a visitor left. */
    struct list members;
    struct list queue;
    size_t references;
    unsigned free_job_slots;
    atomic_bool stretches_wait;
    bool stopping;
    unsigned worker_count;
    pthread_t workers[SILL_WORKERS_MAX];
};

void pool_join(sill_pool *pool, struct pool_member *member, sill_store *store);
/* Returns once no other thread is in the store, and none can get there. */
void pool_leave(sill_pool *pool, struct pool_member *member);
/* Ends the reference that pool_join() took. */
void pool_release(sill_pool *pool);

/* Has a worker look for jobs in the store. */
void pool_enqueue(sill_pool *pool, struct pool_member *member);

/* The store with the most memory of that kind, or NULL. It stays open until pool_end_visit().
 * Stores whose spills fail are passed over where that matters, except for `caller`. */
struct pool_member *pool_visit_largest(sill_pool *pool, enum memory_kind kind,
                                       const struct pool_member *caller);
void pool_end_visit(sill_pool *pool, struct pool_member *member);

/* Slots bound how many jobs, each with its buffers, run at once. */
void pool_take_job_slot(sill_pool *pool);
void pool_return_job_slot(sill_pool *pool);
/* Waits until some job ends, if any is writing memory out. */
void pool_wait_for_spill(sill_pool *pool);

/* State that fits should stay in memory, so spilling starts late. Once it has had to, it starts at
 * half the budget, so that one half fills while the other is written; it goes back to late if there
 * has been no spill between two calm moments, such as checkpoints. */
void pool_note_spill(sill_pool *pool);
void pool_note_calm(sill_pool *pool);

#endif
