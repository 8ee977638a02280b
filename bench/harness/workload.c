#include "workload.h"

#include <math.h>

#define BUDGET_BYTES (32 * MIB)
#define BUDGETED .memory_bytes = BUDGET_BYTES, .checkpoint_events = 1000000
#define DISORDERED BUDGETED, .out_of_order_share = 0.1
#define COMMON DISORDERED, .delay_spans = 0.05, .quick_divisor = 4
/* For those that take the peers several microseconds for each event. */
#define COSTLY DISORDERED, .delay_spans = 0.05, .quick_divisor = 32

/* A gap much shorter than a batch would leave a key with too many open sessions. */
#define SESSION_GAP_MIN (4 * BATCH_EVENTS)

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
    /* Two minutes in slices of a second. A window ends with every slice. */
    {
        .name = "sliding",
        COSTLY,
        .access = ACCESS_SUM,
        .value_size = 32,
        .keys = 100000,
        .moving_keys = 5000,
        .zipf_exponent = 0.99,
        .events = 6000000,
        .window_events = 50000,
        .slices = 60,
        .state_bytes_min = BUDGET_BYTES / 4,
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
    /* An event that bridges two sessions is more than half a gap behind. */
    {
        .name = "sessions",
        BUDGETED,
        .access = ACCESS_SESSIONS,
        .value_size = 100,
        .keys = 1000000,
        .zipf_exponent = 0.99,
        .events = 6000000,
        .window_events = 100000,
        .out_of_order_share = 0.08,
        .bridge_share = 0.02,
        .delay_spans = 1.25,
        .state_bytes_min = 4 * BUDGET_BYTES,
        .quick_divisor = 32,
    },
    {
        .name = "late",
        COSTLY,
        .access = ACCESS_SUM,
        .value_size = 64,
        .keys = 50000,
        .events = 6000000,
        .window_events = 125000,
        .kept_windows = 24,
        .late_share = 0.05,
        .state_bytes_min = 2 * BUDGET_BYTES,
    },
    /* Each side has half of the keys. A probe finds 0.7 items once the buckets have filled. */
    {
        .name = "join",
        COSTLY,
        .access = ACCESS_JOIN,
        .value_size = 100,
        .keys = 4000000,
        .events = 6000000,
        .window_events = 250000,
        .slices = 12,
        .state_bytes_min = 8 * BUDGET_BYTES,
    },
    {.name = "oversized-uniform", OVERSIZED},
    {.name = "oversized-zipf", OVERSIZED, .zipf_exponent = 0.99},
    {
        .name = "history",
        COSTLY,
        .access = ACCESS_HISTORY,
        .value_size = 32,
        .keys = 10000,
        .events = 6000000,
        .window_events = 2000,
        .slices = 100,
        .fetch_share = 0.15,
        .browse_share = 0.05,
        .state_bytes_min = 8 * BUDGET_BYTES,
    },
    /* With these keys and this timeout, as many timers stay set as were preloaded. */
    {
        .name = "timers",
        DISORDERED,
        .access = ACCESS_TIMERS,
        .keys = 2500000,
        .events = 6000000,
        .preloaded_keys = 2000000,
        .window_events = 4000000,
        .delay_spans = 0.025,
        .state_bytes_min = 2000000 * (KEY_SIZE + sizeof(int64_t)),
        .quick_divisor = 32,
    },
};

const size_t workload_count = sizeof workloads / sizeof workloads[0];

const struct workload *workload_find(const char *name)
{
    for (size_t i = 0; i < workload_count; i++) {
        if (strcmp(workloads[i].name, name) == 0) {
            return &workloads[i];
        }
    }
    return NULL;
}

/* Rounds up, so that what was not zero stays so. */
static size_t scale(size_t amount, double factor)
{
    return (size_t)ceil((double)amount * factor);
}

struct workload workload_scaled(const struct workload *workload, double factor)
{
    struct workload scaled = *workload;
    scaled.events = scale(workload->events, factor);
    scaled.checkpoint_events = scale(workload->checkpoint_events, fmin(factor, 1));
    scaled.state_bytes_min = scale(workload->state_bytes_min, factor);
    if (workload->access == ACCESS_HISTORY) {
        return scaled; /* A history grows by having more windows, not larger ones. */
    }
    scaled.keys = scale(workload->keys, factor);
    scaled.moving_keys = scale(workload->moving_keys, factor);
    scaled.preloaded_keys = scale(workload->preloaded_keys, factor);
    scaled.window_events = scale(workload->window_events, factor);
    if (workload->access == ACCESS_SESSIONS && scaled.window_events < SESSION_GAP_MIN) {
        scaled.window_events = SESSION_GAP_MIN;
    }
    return scaled;
}

struct workload workload_quick(const struct workload *workload, double factor)
{
    struct workload quick = workload_scaled(workload, factor / (double)workload->quick_divisor);
    quick.memory_bytes /= workload->quick_divisor;
    return quick;
}

size_t workload_key_size(const struct workload *workload)
{
    if (workload->access == ACCESS_HISTORY) {
        return HISTORY_KEY_SIZE_MAX;
    }
    return workload->access == ACCESS_JOIN ? JOIN_KEY_SIZE : KEY_SIZE;
}

size_t workload_delay(const struct workload *workload)
{
    return (size_t)((double)workload->window_events * workload->delay_spans);
}

int64_t workload_watermark(const struct workload *workload, size_t position)
{
    if (position >= workload->events) {
        return INT64_MAX;
    }
    return (int64_t)position - (int64_t)workload_delay(workload);
}

int64_t workload_first_slice(const struct workload *workload, int64_t window)
{
    const int64_t reach = (int64_t)((workload->slices - 1) * workload->window_events);
    return window > reach ? window - reach : 0;
}
