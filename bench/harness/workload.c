#include "workload.h"

#include <math.h>

#define BUDGET_BYTES (32 * MIB)
#define COMMON .memory_bytes = BUDGET_BYTES, .checkpoint_events = 1000000

#define AGGREGATE_HOT                                                                  \
    COMMON, .access = ACCESS_SUM, .value_size = 16, .keys = 100000, .events = 6000000, \
            .window_events = 2000000

/* 2 Mi entries of 64 bytes are four budgets. */
#define OVERSIZED                                                                           \
    COMMON, .access = ACCESS_GET_PUT, .value_size = 48, .keys = 2 * MIB, .events = 6000000, \
            .preloaded_keys = 2 * MIB, .state_bytes_min = 4 * BUDGET_BYTES

const struct workload workloads[] = {
    {.name = "aggregate-hot", AGGREGATE_HOT},
    {.name = "aggregate-hot-single", AGGREGATE_HOT, .calls = CALLS_SINGLE},
    /* Twice the usual events: it takes 6 M to meet four budgets of keys about three times each,
     * and there are two such windows. */
    {
        .name = "aggregate-spill",
        COMMON,
        .access = ACCESS_SUM,
        .value_size = 48,
        .keys = 2300000,
        .events = 12000000,
        .window_events = 6000000,
        .state_bytes_min = 4 * BUDGET_BYTES,
    },
    {
        .name = "append",
        COMMON,
        .access = ACCESS_APPEND,
        .value_size = 100,
        .keys = 100000,
        .zipf_exponent = 0.99,
        .hot_key_share = 0.1,
        .events = 6000000,
        .window_events = 2000000,
    },
    {.name = "oversized-uniform", OVERSIZED},
    {.name = "oversized-zipf", OVERSIZED, .zipf_exponent = 0.99},
};

const size_t workload_count = sizeof workloads / sizeof workloads[0];

/* Rounds up, so that what was not zero stays so. */
static size_t scale(size_t amount, double factor)
{
    return (size_t)ceil((double)amount * factor);
}

struct workload workload_scaled(const struct workload *workload, double factor)
{
    struct workload scaled = *workload;
    scaled.keys = scale(workload->keys, factor);
    scaled.events = scale(workload->events, factor);
    scaled.preloaded_keys = scale(workload->preloaded_keys, factor);
    scaled.window_events = scale(workload->window_events, factor);
    scaled.checkpoint_events = scale(workload->checkpoint_events, fmin(factor, 1));
    scaled.state_bytes_min = scale(workload->state_bytes_min, factor);
    return scaled;
}

size_t workload_delay(const struct workload *workload)
{
    return workload->window_events / 20;
}
