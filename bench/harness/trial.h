/* One run of one workload on one store, in a scratch directory, checked against the model. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "driver.h"

enum isolation {
    /* A forked child, which shares the events but inherits no heap, threads or caches from the
     * runs before it. */
    ISOLATION_PROCESS,
    ISOLATION_NONE, /* For profilers and debuggers. */
};

/* Fails unless the store's output has the `expected` digest. */
struct outcome trial_run(const struct job *job, struct digest expected, enum isolation isolation,
                         const char *parent_directory);

#endif
