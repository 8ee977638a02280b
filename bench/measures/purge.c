/* Purging a bucket that is all on disk, beside a small one that stays: what the call costs, and
 * whether the disk is back once the next checkpoint is committed. */
#include "bulk.h"
#include "harness/model.h"
#include "harness/sill_adapter/state.h"

#define KEPT_DIVISOR 1000
/* A file holds some 100,000 items, so no work for each of them fits in this. */
#define FILE_US_MAX 50

static const struct workload one_bucket = {
    .name = "purge",
    .access = ACCESS_APPEND,
    .value_size = 100,
    .keys = 100000,
    .window_events = 10000000,
    .memory_bytes = 32 * MIB,
    .quick_divisor = 32,
};

struct purge {
    uint64_t call_ns;
    uint64_t commit_ns;
    uint64_t files;
    uint64_t disk_bytes_before;
    uint64_t disk_bytes_after;
};

static uint64_t count_files(struct state *state)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    state_check(state, sill_store_get_stats(state->store, &stats, &state->error));
    return stats.files;
}

static void checkpoint(struct state *state, int64_t id)
{
    adapter_sill.begin_checkpoint(state, id);
    adapter_sill.finish_checkpoint(state, id);
}

static void time_purge(const void *context, const char *directory, void *result)
{
    const struct job *job = context;
    struct purge *purge = result;
    const size_t span = job->workload->window_events;
    const struct events purged = events_slice(job->events, 0, span);
    const struct events kept = events_slice(job->events, span, SIZE_MAX);
    struct state *state = adapter_sill.open(job->workload, directory);
    write_all(&adapter_sill, state, &purged);
    state_check(state, sill_store_spill(state->store, &state->error));
    adapter_sill.drain(state);
    purge->files = count_files(state);
    write_all(&adapter_sill, state, &kept);
    checkpoint(state, 1);
    purge->disk_bytes_before = directory_disk_bytes(directory);

    const uint64_t start_ns = meter_now_ns();
    adapter_sill.purge(state, 0);
    purge->call_ns = meter_now_ns() - start_ns;
    checkpoint(state, 2);
    purge->commit_ns = meter_now_ns() - start_ns - purge->call_ns;
    purge->disk_bytes_after = directory_disk_bytes(directory);

    struct sink left = {0};
    adapter_sill.scan(state, 0, &left);
    adapter_sill.scan(state, (int64_t)span, &left);
    adapter_sill.close(state);
    trial_check("purge", "sill", left.digest, model_run(job->workload, &kept).digest);
}

static struct purge run_purge(const struct conditions *conditions)
{
    struct workload workload = conditions_size(conditions, &one_bucket, 1);
    workload.events = workload.window_events + workload.window_events / KEPT_DIVISOR + 1;
    struct events events = events_make(&workload, conditions->seed);
    const struct job job = {.workload = &workload, .events = &events};
    const struct trial trial = {"purge", "sill", conditions->isolation, conditions->directory};
    struct purge purge = {0};
    trial_call(&trial, time_purge, &job, &purge, sizeof purge);
    events_free(&events);
    return purge;
}

void measure_purge(const struct conditions *conditions, struct findings *findings)
{
    const struct purge purge = run_purge(conditions);
    findings_note(findings, "disk before", (double)purge.disk_bytes_before / MIB, "MiB");
    findings_note(findings, "the bucket's files", (double)purge.files, "");
    findings_note(findings, "the call", (double)purge.call_ns / 1e6, "ms");
    findings_note(findings, "the next checkpoint and commit", (double)purge.commit_ns / 1e6, "ms");
    findings_hold(findings, "the call, for each file",
                  (double)purge.call_ns / 1e3 / (double)purge.files, "us", BOUND_AT_MOST,
                  FILE_US_MAX);
    findings_hold(findings, "disk left after that commit",
                  100.0 * (double)purge.disk_bytes_after / (double)purge.disk_bytes_before, "%",
                  BOUND_AT_MOST, 1);
}
