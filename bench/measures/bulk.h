/* Large state without windows, loaded once and then changed a little between checkpoints. */
#ifndef BENCH_BULK_H
#define BENCH_BULK_H

#include "harness/directory.h"
#include "measure.h"

enum {
    BULK_ENTRY_SIZE = 64,
};

struct bulk {
    struct workload workload;
    struct events events; /* Every key once, then the changes of each round. */
    size_t rounds;
    struct digest final; /* Of a scan after the last round. */
};

/* A bulk on one store, as trial_call() hands it to a measure. */
struct bulk_job {
    const struct bulk *bulk;
    const struct adapter *adapter;
};

/* Of `state_bytes` at full size. */
struct workload bulk_workload(const struct conditions *conditions, uint64_t state_bytes);
struct bulk bulk_make(const struct conditions *conditions, struct workload workload, size_t rounds,
                      size_t changes_per_round);
void bulk_free(struct bulk *bulk);

/* Opens the store, writes every key, takes checkpoint 0 and lets the store settle. */
void *bulk_load(const struct bulk_job *job, const char *directory);
/* Rounds count from 1, and checkpoints take their numbers. */
void bulk_change(const struct bulk_job *job, void *store, size_t round);
/* Where a closed store's last checkpoint can be opened by its adapter. */
void bulk_find_checkpoint(const struct bulk_job *job, const char *directory, char path[PATH_MAX]);
/* Fails unless `scanned` is the state after the last round. */
void bulk_check(const struct bulk_job *job, struct digest scanned);
/* Closes the store, and checks all that its last checkpoint restores. */
void bulk_close_and_check(const struct bulk_job *job, void *store, const char *directory);

/* For the measures that do not use a bulk, too. */
void write_all(const struct adapter *adapter, void *store, const struct events *events);

#endif
