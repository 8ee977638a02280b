/* The options of `sill bench`, and how they become a plan. */
#ifndef CLI_BENCH_OPTIONS_H
#define CLI_BENCH_OPTIONS_H

#include "common/command.h"
#include "sweep.h"

enum {
    WORKLOAD,
    EVENTS,
    KEYS,
    SKEW,
    HOT_KEY,
    VALUE_SIZE,
    OUT_OF_ORDER,
    LATENESS,
    LATE,
    CHECKPOINT_EVERY,
    SEED,
    MEMORY,
    REPEAT,
    EVICT,
    TEMP_DIR,
    JSON,
    HTML,
};

enum outcome options_read_plan(const struct arguments *arguments, struct plan *plan);

#endif
