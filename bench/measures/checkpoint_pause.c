/* For how long the begin of a checkpoint stops the stream, with 1 GiB of state and with a tenth. */
#include "bulk.h"

#define STATE_BYTES (1024 * MIB)
#define CHECKPOINTS 200
#define CHECKPOINTS_QUICK 25
#define CHANGES_PER_CHECKPOINT 10000

static void time_pauses(const void *context, const char *directory, void *pauses)
{
    const struct bulk_job *job = context;
    void *store = bulk_load(job, directory);
    for (size_t round = 1; round <= job->bulk->rounds; round++) {
        bulk_change(job, store, round);
        const uint64_t start_ns = meter_now_ns();
        job->adapter->begin_checkpoint(store, (int64_t)round);
        histogram_add(pauses, meter_now_ns() - start_ns);
        job->adapter->finish_checkpoint(store, (int64_t)round);
    }
    bulk_close_and_check(job, store, directory);
}

static struct histogram pauses_at(const struct conditions *conditions, uint64_t state_bytes)
{
    struct bulk bulk =
        bulk_make(conditions, bulk_workload(conditions, state_bytes),
                  conditions->quick ? CHECKPOINTS_QUICK : CHECKPOINTS, CHANGES_PER_CHECKPOINT);
    struct histogram pauses = {0};
    const struct trial trial = {"checkpoint-pause", "sill", conditions->isolation,
                                conditions->directory};
    trial_call(&trial, time_pauses, &(struct bulk_job){&bulk, &adapter_sill}, &pauses,
               sizeof pauses);
    bulk_free(&bulk);
    return pauses;
}

static double quantile_ms(const struct histogram *pauses, double share)
{
    return (double)histogram_quantile_ns(pauses, share) / 1e6;
}

void measure_checkpoint_pause(const struct conditions *conditions, struct findings *findings)
{
    const struct histogram small = pauses_at(conditions, STATE_BYTES / 10);
    const struct histogram large = pauses_at(conditions, STATE_BYTES);
    const size_t entries = bulk_workload(conditions, STATE_BYTES).keys;
    findings_note(findings, "state", (double)(entries * BULK_ENTRY_SIZE) / MIB, "MiB");
    findings_note(findings, "median", quantile_ms(&large, 0.5), "ms");
    findings_hold(findings, "p99", quantile_ms(&large, 0.99), "ms", BOUND_AT_MOST, 1);
    findings_hold(findings, "median / that with a tenth of the state",
                  quantile_ms(&large, 0.5) / quantile_ms(&small, 0.5), "x", BOUND_AT_MOST,
                  FLAT_GROWTH_MAX);
}
