/* A window operator with its own pool and store, and the things that tests do to it. */
#ifndef TESTS_WINDOW_JOB_H
#define TESTS_WINDOW_JOB_H

#include "support/support.h"

#define MIB ((uint64_t)1 << 20)

/* Fill in the options, with `aggregate` NULL for a count and a sum of column 0, and start it. */
struct job {
    sill_windows_options options;
    uint64_t memory_bytes;
    uint32_t pool_flags;
    uint32_t group_count;

    const char *directory;
    sill_aggregate *count_and_sum;
    sill_pool *pool;
    sill_store *store;
    sill_windows *windows;
    sill_pane_page page;
    int64_t checkpoint_id;
};

/* Strings inputs together, so it grows, shows their order, and is not thread-safe by its flags. */
extern const sill_aggregate concatenation;

void job_start(struct job *job);
void job_end(struct job *job);

/* Checkpoints, and drops the earlier checkpoints. */
void job_checkpoint(struct job *job);
/* Closes the store, which loses all that came after the last checkpoint, and opens it again. */
void job_crash(struct job *job);

/* Adds events after which nothing is due. */
void job_add(struct job *job, sill_event *events, size_t count);
/* Adds events, fires what they make due, and returns how many panes that gave. */
uint64_t job_feed(struct job *job, sill_event *events, size_t count);
/* Advances, fires everything, and returns how many panes that gave. */
uint64_t job_advance(struct job *job, int64_t watermark);

bool job_is_firing(struct job *job);
sill_store_stats job_stats(struct job *job);
/* Checkpoints, lets the store finish its work, and returns the bytes that it then has on disk. */
uint64_t job_committed_disk_bytes(struct job *job);
/* Fails if the pool has ever been past its budget. */
void job_check_memory(struct job *job);
/* Counts the entries of one of the operator's tables, such as "job/contents". */
uint64_t job_entries(struct job *job, const char *table_name);
/* The same for all of its tables. */
uint64_t job_all_entries(struct job *job);

static inline const sill_result *results_of(const sill_pane *pane)
{
    return pane->result.data;
}

#endif
