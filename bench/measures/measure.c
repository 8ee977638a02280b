#include "measure.h"

#define ALLOWANCE_MIB 8 /* Beside the budget: see sill_pool_options. */

const struct measure measures[] = {
    {"checkpoint-pause", measure_checkpoint_pause},
    {"checkpoint-bytes", measure_checkpoint_bytes},
    {"restore", measure_restore},
    {"purge", measure_purge},
    {"latency", measure_latency},
    {"tenfold", measure_tenfold},
    {"thousandfold", measure_thousandfold},
};

const size_t measure_count = sizeof measures / sizeof measures[0];

struct workload conditions_size(const struct conditions *conditions,
                                const struct workload *workload, double factor)
{
    return conditions->quick ? workload_quick(workload, conditions->scale * factor)
                             : workload_scaled(workload, conditions->scale * factor);
}

void findings_hold_memory(struct findings *findings, const struct workload *workload,
                          double anonymous_mib)
{
    findings_hold(findings, "peak anonymous memory", anonymous_mib, "MiB", BOUND_AT_MOST,
                  (double)workload->memory_bytes / MIB + ALLOWANCE_MIB);
}
