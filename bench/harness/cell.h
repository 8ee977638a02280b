/* A cell of the results: the figures of one workload on one store, over several runs. */
#ifndef BENCH_CELL_H
#define BENCH_CELL_H

#include "driver.h"
#include "model.h"

enum {
    RUNS_MAX = 99,
};

enum figure {
    FIGURE_WALL_NS_PER_EVENT,
    FIGURE_CPU_NS_PER_EVENT,
    FIGURE_ANONYMOUS_MIB,
    FIGURE_RESIDENT_MIB,
    FIGURE_WRITTEN_MIB,
    FIGURE_DISK_MIB,
    FIGURE_FIRE_MS,
    FIGURE_FIRE_MS_MAX,
    FIGURE_CHECKPOINT_MS,
    FIGURE_INGEST_NS_PER_EVENT,
    FIGURE_COUNT,
};

struct cell {
    struct workload workload;
    struct expectation expectation;
    const struct adapter *store;
    bool evicted;
    bool blocking_checkpoints;
    size_t runs;
    double figures[FIGURE_COUNT][RUNS_MAX]; /* Each in ascending order. */
};

struct spread {
    double min;
    double median;
    double max;
};

void cell_add_run(struct cell *cell, const struct outcome *outcome);
/* The cell has at least one run. */
struct spread cell_spread(const struct cell *cell, enum figure figure);

#endif
