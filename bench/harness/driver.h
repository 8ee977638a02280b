/* Plays a stream into a store as an engine would: batches, firings, purges and checkpoints, at the
 * same places for every store. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include "adapter.h"
#include "histogram.h"
#include "meter.h"

#include <stdbool.h>

struct job {
    const struct workload *workload;
    const struct events *events;
    const struct adapter *adapter;
    /* Drop the store's files from the page cache after each checkpoint and before each firing. */
    bool evict;
    /* Stop the stream until each checkpoint is durable, rather than finish it on another thread. */
    bool blocking_checkpoints;
    double events_per_second; /* A batch waits until it is due at this rate. 0: it never waits. */
};

struct outcome {
    struct digest digest;
    struct usage usage;     /* From the first event until the background work has drained. */
    uint64_t fire_ns;       /* Reading and purging what is due, in all. */
    uint64_t fire_ns_max;   /* The slowest firing. */
    uint64_t checkpoint_ns; /* For which checkpoints stopped the stream, in all. */
    /* The time that each batch took, with its own reads but without firings and checkpoints. */
    struct histogram ingest;
};

/* `directory` exists and is empty. */
struct outcome driver_run(const struct job *job, const char *directory);

#endif
