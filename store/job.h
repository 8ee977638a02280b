/* Jobs: the work that writes runs. A job is some tasks that share a writer, and so files. A task
 * turns one frozen layer into a run (a spill), or several neighbouring runs into one (a merge).
 * Whichever thread gets there first runs a job: a worker, or a call that needs its result. */
#ifndef STORE_JOB_H
#define STORE_JOB_H

#include "store/bucket.h"
#include "store/split.h"

enum job_option {
    JOB_SPILL = 0x1,
    JOB_MERGE = 0x2,
    JOB_RETRY = 0x4, /* Also of a kind that failed last time. */
};

struct task {
    struct layer **inputs; /* Oldest first. */
    size_t input_count;
    struct layer *output; /* In a spill, the input itself. */
    bool bottom;          /* Nothing older is left for its deletes to hide. */
    int64_t horizon;
    size_t block_bytes;
    bool folds;
    sill_combiner combiner;
    struct run *run;
    struct split split;   /* Of a spill's entries. */
    struct hot *resident; /* A merge of layers that are all in memory stays there too. */
};

struct job {
    sill_store *store;
    bool merges;
    struct task *tasks;
    size_t task_count;
    size_t task_capacity;
    uint64_t input_bytes;
    size_t resident_bytes; /* Promised to its tasks. */
    _Atomic uint64_t file_bytes;
    struct task *stuck; /* It failed for what its inputs hold, and would again. */

    struct task *large; /* Most of a large spill. A helper may take its last entries. */
    size_t tail_count;
    struct run *tail;
    struct list link;
    unsigned threads; /* The last to leave concludes it. */
    sill_status outcome;
};

/* Runs one job, a spill before a merge, or returns SILL_NOT_FOUND. No store may be locked. */
sill_status job_run(sill_store *store, unsigned options, sill_error *error);

/* Hastens the store's running spill: writes the end of it or, if little is left, waits for it.
 * Returns SILL_NOT_FOUND if no large one is running. No store may be locked. */
sill_status job_help(sill_store *store, sill_error *error);

/* Runs jobs, and waits for those of other threads, until none is left. */
sill_status jobs_drain(sill_store *store, unsigned options, sill_error *error);

/* For the planner, under the lock. */
sill_status job_add_merge(struct job *job, struct bucket *bucket, size_t first, size_t count,
                          sill_error *error);

#endif
