/* Small jobs on windows, timers, collections and windowed storage. Each works in rounds, and folds
 * all that it reads into a digest. */
#ifndef TESTS_FAULTS_OPERATORS_H
#define TESTS_FAULTS_OPERATORS_H

#include "faults/sweep.h"

enum {
    JOB_ROUNDS = 3
};

struct job {
    sill_store *store;
    uint64_t digest;

    sill_aggregate *aggregate;
    sill_windows *windows;
    sill_timers *timers;
    sill_collection *collection;
    sill_collection *second_collection;
    sill_storage *storage;

    sill_pane_page panes;
    sill_timer_page fired;
    sill_item_page items;
    sill_stored_page stored;
    sill_buffer bookmark;
    sill_buffer value;
};

struct job_kind {
    const char *name;
    sill_status (*open)(struct job *job, const struct job_kind *kind);
    sill_status (*run_round)(struct job *job, const struct job_kind *kind, int64_t round);
    sill_windows_options windows;
    sill_collection_options collection;
    uint32_t storage_flags;
};

sill_status windows_open(struct job *job, const struct job_kind *kind);
sill_status windows_round(struct job *job, const struct job_kind *kind, int64_t round);
sill_status timers_open(struct job *job, const struct job_kind *kind);
sill_status timers_round(struct job *job, const struct job_kind *kind, int64_t round);
sill_status collection_open(struct job *job, const struct job_kind *kind);
sill_status collection_round(struct job *job, const struct job_kind *kind, int64_t round);
sill_status storage_open(struct job *job, const struct job_kind *kind);
sill_status storage_round(struct job *job, const struct job_kind *kind, int64_t round);

/* Closes all but the store, and frees the pages. */
void job_close(struct job *job);

#endif
