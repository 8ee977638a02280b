#include "power/recorder.h"
#include "power/steps.h"
#include "power/workloads.h"

static size_t below(struct tenant *tenant, size_t bound)
{
    return bound > 0 ? test_random_below(&tenant->host->random, bound) : 0;
}

static void take_random_step(struct tenant *tenant)
{
    const size_t choice = below(tenant, 20);
    if (choice < 3) {
        step_write(tenant);
        step_spill(tenant);
    } else if (choice < 5) {
        step_alter(tenant);
    } else if (choice < 6) {
        step_merge(tenant);
    } else if (choice < 9) {
        step_write(tenant);
        step_begin(tenant);
    } else if (choice < 12) {
        step_finish(tenant, below(tenant, tenant->begun_count));
    } else if (choice < 13) {
        step_cancel(tenant, below(tenant, tenant->begun_count));
    } else if (choice < 15) {
        step_checkpoint(tenant);
    } else if (choice < 17) {
        step_commit(tenant, (int64_t)below(tenant, (size_t)tenant->last_id + 2));
    } else if (choice < 19) {
        step_restore(tenant, below(tenant, tenant->shelf.count));
    } else {
        host_open(tenant->host, tenant->index);
    }
}

static void take_random_steps(struct tenant *tenant, int count)
{
    for (int i = 0; i < count; i++) {
        take_random_step(tenant);
    }
}

static struct host *start_varied(const char *root, const void *promise, unsigned flags,
                                 uint64_t seed)
{
    flags |= one_in(&seed, 4) ? HOST_KEEPS_FORKS : 0;
    flags |= one_in(&seed, 3) ? HOST_FEW_DESCRIPTORS : 0;
    return host_start(root, promise, flags, seed);
}

/* The next process finishes what was in flight, and then does a little more with one store. */
static void resume(const char *root, const void *promise, uint64_t seed)
{
    struct host *host = start_varied(root, promise, one_in(&seed, 4) ? HOST_FAULTS : 0, seed);
    size_t index = test_random_below(&host->random, STORES);
    if (host->promise.transfer.kind != TRANSFER_NONE) {
        index = host->promise.transfer.target;
        host_open(host, host->promise.transfer.origins[0].store);
        step_transfer(host);
    }
    while (host->promise.of[index].count == 0) {
        index = (index + 1) % STORES;
    }
    struct tenant *tenant = host_open(host, index);
    take_random_steps(tenant, 1);
    if (one_in(&host->random, 3)) {
        step_checkpoint(tenant);
    }
    host_end(host);
}

#define WORKLOAD(name, function) \
    const struct workload name = {#name, function, oracle_check, resume}

static void wander(const char *root, unsigned flags, uint64_t seed)
{
    struct host *host = start_varied(root, NULL, flags, seed);
    take_random_steps(host_open(host, 0), 20);
    host_end(host);
}

static void wander_alone(const char *root, uint64_t seed)
{
    wander(root, 0, seed);
}
WORKLOAD(random_steps, wander_alone);

/* The seed does not decide when the worker runs, so this alone may not repeat exactly. */
static void wander_with_worker(const char *root, uint64_t seed)
{
    wander(root, HOST_WORKER, seed);
}
WORKLOAD(random_steps_with_worker, wander_with_worker);

static void wander_with_faults(const char *root, uint64_t seed)
{
    wander(root, HOST_FAULTS, seed);
}
WORKLOAD(random_steps_with_faults, wander_with_faults);

/* Keep 1, 2 and 3, restore 1, and finish a new 2. */
static void abandon_a_future(const char *root, uint64_t seed)
{
    struct host *host = host_start(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    for (int i = 0; i < 3; i++) {
        step_checkpoint(tenant);
    }
    step_restore(tenant, 0);
    step_checkpoint(tenant);
    REQUIRE(tenant->shelf.count == 2 && shelf_current(&tenant->shelf)->id == 2,
            "the model has not dropped the old 2 and 3");
    host_end(host);
}
WORKLOAD(abandoned_future, abandon_a_future);

/* The later checkpoints name files that were written for an earlier one, or for no checkpoint. */
static void finish_out_of_order(const char *root, uint64_t seed)
{
    struct host *host = host_start(root, NULL, HOST_FEW_DESCRIPTORS, seed);
    struct tenant *tenant = host_open(host, 0);
    for (int i = 0; i < BEGUN_MAX; i++) {
        step_write(tenant);
        step_begin(tenant);
        step_spill(tenant);
    }
    step_finish(tenant, 1 + below(tenant, 2));
    step_cancel(tenant, below(tenant, 2));
    step_finish(tenant, 0);
    step_commit(tenant, tenant->last_id);
    host_end(host);
}
WORKLOAD(finishes_out_of_order, finish_out_of_order);

/* Files that a kept checkpoint needs leave the live state, and go with a commit. */
static void merge_and_purge(const char *root, uint64_t seed)
{
    struct host *host = host_start(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    step_checkpoint(tenant);
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    for (int round = 0; stats.merges == 0 || stats.purged_buckets == 0; round++) {
        REQUIRE(round < 200, "nothing was merged, or nothing purged");
        step_write(tenant);
        if (stats.merges == 0) {
            step_spill(tenant);
            step_merge(tenant);
        } else {
            step_alter(tenant);
        }
        OK(sill_store_get_stats(tenant->store, &stats, &test_error));
    }
    step_checkpoint(tenant);
    step_commit(tenant, tenant->last_id);
    host_end(host);
}
WORKLOAD(merges_and_purges, merge_and_purge);

/* Each failure is followed by a second try: see step_finish(). */
static void fail_syncs_of_checkpoints(const char *root, uint64_t seed)
{
    static const char *const failures[][2] = {
        {"*.run"}, {"after sync *.manifest"}, {"after rename"}};
    struct host *host = host_start(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    for (size_t i = 0; i < LENGTH_OF(failures); i++) {
        recorder_plan_sync_failures(failures[i]);
        step_checkpoint(tenant);
    }
    REQUIRE(recorder_fault_count() == LENGTH_OF(failures),
            "a sync that was to fail was never made");
    host_end(host);
}
WORKLOAD(checkpoints_with_failed_syncs, fail_syncs_of_checkpoints);

/* A restore, a commit and an export find no room for a new catalog, and use the reserve. */
static void fill_the_disk(const char *root, uint64_t seed)
{
    struct host *host = host_start(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    for (int i = 0; i < 3; i++) {
        step_checkpoint(tenant);
    }
    recorder_plan_fault(FAULT_WRITE, 0);
    step_restore(tenant, 1);
    recorder_plan_fault(FAULT_WRITE, 0);
    step_commit(tenant, 2);
    step_export(tenant, 0, 1);
    step_export(tenant, 1, 1);
    recorder_plan_fault(FAULT_WRITE, 1); /* The first is to the lock file. */
    step_export(tenant, 0, 1);
    REQUIRE(recorder_fault_count() == 3, "the disk was not full each time");
    host_end(host);
}
WORKLOAD(full_disk, fill_the_disk);

static void ensure_checkpoint(struct tenant *tenant)
{
    do {
        step_checkpoint(tenant);
    } while (tenant->shelf.count == 0);
}

/* Later exports add to the target, or go back to a checkpoint that it has. */
static void export_repeatedly(const char *root, unsigned flags, uint64_t seed)
{
    struct host *host = start_varied(root, NULL, flags, seed);
    struct tenant *tenant = host_open(host, 0);
    for (int i = 0; i < 2; i++) {
        take_random_steps(tenant, 2);
        ensure_checkpoint(tenant);
        step_export(tenant, tenant->shelf.count - 1, 1);
    }
    step_export(tenant, below(tenant, tenant->shelf.count), 1);
    host_end(host);
}

static void export_without_faults(const char *root, uint64_t seed)
{
    export_repeatedly(root, 0, seed);
}
WORKLOAD(exports, export_without_faults);

static void export_with_faults(const char *root, uint64_t seed)
{
    export_repeatedly(root, HOST_FAULTS, seed);
}
WORKLOAD(exports_with_faults, export_with_faults);

/* From one store to two and back to one, which meets the first one's files twice. */
static void rescale(const char *root, uint64_t seed)
{
    struct host *host = start_varied(root, NULL, 0, seed);
    struct tenant *whole = host_open(host, 0);
    take_random_steps(whole, 2);
    ensure_checkpoint(whole);
    const uint32_t cut = 1 + (uint32_t)below(whole, GROUPS - 1);
    step_import(whole, NULL, TRANSFER_IMPORT_LINKS, (sill_groups){0, cut}, 1);
    step_import(whole, NULL, TRANSFER_DOWNLOAD, (sill_groups){cut, GROUPS}, 2);

    struct tenant *parts[] = {host_open(host, 1), host_open(host, 2)};
    struct tenant *changed = parts[below(whole, 2)];
    step_alter(changed);
    step_checkpoint(changed);
    step_commit(changed, changed->last_id);
    step_import(parts[0], parts[1],
                below(whole, 2) == 0 ? TRANSFER_IMPORT_LINKS : TRANSFER_IMPORT_COPIES,
                (sill_groups){(uint32_t)below(whole, 2), GROUPS}, 3);
    host_end(host);
}
WORKLOAD(rescaling, rescale);

static void import_with_faults(const char *root, uint64_t seed)
{
    struct host *host = start_varied(root, NULL, 0, seed);
    struct tenant *whole = host_open(host, 0);
    step_checkpoint(whole);
    step_checkpoint(whole);
    host->flags |= HOST_FAULTS;
    step_import(whole, NULL, TRANSFER_DOWNLOAD, (sill_groups){0, 2}, 1);
    step_import(whole, NULL, below(whole, 2) == 0 ? TRANSFER_IMPORT_LINKS : TRANSFER_IMPORT_COPIES,
                (sill_groups){2, GROUPS}, 2);
    host_end(host);
}
WORKLOAD(imports_with_faults, import_with_faults);

static void load_a_dump(const char *root, uint64_t seed)
{
    struct host *host = start_varied(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    take_random_steps(tenant, 2);
    ensure_checkpoint(tenant);
    host->flags |= one_in(&host->random, 2) ? HOST_FAULTS : 0;
    step_import(tenant, NULL, TRANSFER_LOAD, tenant->shelf.groups, 1);
    host_end(host);
}
WORKLOAD(loads, load_a_dump);

/* A repeated transfer finds what the failed one left, which reads well but may not be on disk. */
static void fail_syncs_of_transfers(const char *root, uint64_t seed)
{
    static const char *const of_files[] = {"RUN.new", "after link", NULL};
    static const char *const of_catalog[] = {"after rename", "after sync store*", NULL};
    struct host *host = host_start(root, NULL, 0, seed);
    struct tenant *tenant = host_open(host, 0);
    step_checkpoint(tenant);
    recorder_plan_sync_failures(of_files);
    step_export(tenant, 0, 1);
    step_import(tenant, NULL, TRANSFER_DOWNLOAD, (sill_groups){0, GROUPS}, 2);
    step_checkpoint(tenant);
    recorder_plan_sync_failures(of_catalog);
    step_export(tenant, 1, 1);
    REQUIRE(recorder_fault_count() == 4, "a sync that was to fail was never made");
    host_end(host);
}
WORKLOAD(transfers_with_failed_syncs, fail_syncs_of_transfers);
