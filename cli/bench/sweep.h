/* One stream of events, played under one budget after another and checked against a model. */
#ifndef CLI_BENCH_SWEEP_H
#define CLI_BENCH_SWEEP_H

#include "common/report.h"
#include "harness/model.h"
#include "recording.h"

enum {
    BUDGETS_MAX = 16,
    REPEATS_MAX = 99,
};

/* One of the two is above 0. */
struct budget {
    uint64_t bytes;
    double share_of_state;
};

struct plan {
    struct workload workload; /* With `checkpoint_events` at NEVER for no checkpoints. */
    uint64_t seed;
    struct budget budgets[BUDGETS_MAX];
    size_t budget_count;
    size_t repeats;
    bool evict;
    const char *parent_folder;
};

#define NEVER (SIZE_MAX / 2)

/* Starts from zeros and a plan. */
struct sweep {
    struct plan plan;
    struct events events;
    struct expectation expectation;
    uint64_t budgets_bytes[BUDGETS_MAX]; /* Ascending and distinct. */
    size_t budget_count;
    struct recording *runs; /* For each budget that is done, the run of median speed. */
    size_t run_count;
};

/* Makes the events, runs the model and settles the budgets. It may end the process with status 1,
 * on Ctrl-C for one, so call it before there is anything to clean up. */
enum outcome sweep_prepare(struct sweep *sweep);
/* Leaves no file behind. After a failure or a request to stop, `runs` has those that came first. */
enum outcome sweep_run(struct sweep *sweep);
void sweep_free(struct sweep *sweep);

#endif
