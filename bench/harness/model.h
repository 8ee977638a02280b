/* What a store ought to give back, worked out with plain arrays and no store at all. */
#ifndef BENCH_MODEL_H
#define BENCH_MODEL_H

#include "digest.h"
#include "events.h"

struct expectation {
    struct digest digest;
    /* Raw keys and values that are live together, when there are about the most of them. */
    uint64_t state_bytes;
};

/* Fails if the state falls short of the size that the workload promises. */
struct expectation model_run(const struct workload *workload, const struct events *events);

#endif
