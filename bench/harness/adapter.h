/* What the driver asks of a store. An adapter does each job in the best way that its store has,
 * and calls bench_fail() on any error. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include "digest.h"
#include "events.h"

struct adapter {
    const char *name;
    const char *(*version)(void);
    /* `directory` exists and is empty. `workload` outlives the store. */
    void *(*open)(const struct workload *workload, const char *directory);
    /* Sums, appends or puts at most BATCH_EVENTS events, as the workload's access says. */
    void (*write)(void *store, const struct events *batch);
    /* Adds to the digest the value of each key that has one, with its place in the batch. */
    void (*read)(void *store, const struct events *batch, struct digest *digest);
    /* Adds to the digest every value or list item of a window. */
    void (*scan)(void *store, int64_t window, struct digest *digest);
    /* Drops the oldest window. */
    void (*purge)(void *store, int64_t window);
    /* The part of a checkpoint that must stop the stream. */
    void (*begin_checkpoint)(void *store, int64_t id);
    /* Returns once the state could be restored after a crash, and older checkpoints are dropped.
     * It may run on another thread, beside all other calls but a begin and the close. */
    void (*finish_checkpoint)(void *store, int64_t id);
    /* Waits for the background work that is under way or due. */
    void (*drain)(void *store);
    void (*close)(void *store);
};

extern const struct adapter adapter_sill;
extern const struct adapter adapter_rocksdb;

#endif
