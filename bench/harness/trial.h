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

struct trial {
    const char *subject; /* These two are for messages. */
    const char *store;
    enum isolation isolation;
    const char *parent_directory;
};

typedef void trial_body(const void *context, const char *directory, void *result);

/* Calls `body` with an empty directory, which is removed afterwards. Of all that it does to memory,
 * only the `result_size` bytes at `result` are sure to come back. */
void trial_call(const struct trial *trial, trial_body *body, const void *context, void *result,
                size_t result_size);
/* Fails unless the two digests are the same. */
void trial_check(const char *subject, const char *store, struct digest output,
                 struct digest expected);

/* Fails unless the store's output has the `expected` digest. */
struct outcome trial_run(const struct job *job, struct digest expected, enum isolation isolation,
                         const char *parent_directory);

#endif
