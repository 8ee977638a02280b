#include "power/host.h"

#include "power/recorder.h"
#include "power/simulation.h"

struct host *host_start(const char *root, const struct promise *promise, unsigned flags,
                        uint64_t seed)
{
    struct host *host = zeros(sizeof *host);
    *host = (struct host){root, flags, .random = seed};
    if (promise != NULL) {
        host->promise = *promise;
    }
    for (size_t i = 0; i < STORES; i++) {
        host->tenants[i] = (struct tenant){host, .index = i};
    }
    const sill_pool_options options = {
        sizeof options, (flags & HOST_WORKER) != 0 ? 0 : SILL_POOL_NO_WORKERS,
        .open_files_max = (flags & HOST_FEW_DESCRIPTORS) != 0 ? 1 : 0};
    OK(sill_pool_open(&options, &host->pool, &test_error));
    return host;
}

void host_end(struct host *host)
{
    for (size_t i = 0; i < STORES; i++) {
        tenant_close(&host->tenants[i]);
    }
    sill_pool_close(host->pool);
    free(host);
}

void tenant_close(struct tenant *tenant)
{
    sill_store_close(tenant->store);
    tenant->store = NULL;
    tenant->begun_count = 0;
}

void tenant_allow(struct tenant *tenant, struct shelf shelf)
{
    struct promise *promise = &tenant->host->promise;
    struct outcomes *outcomes = &promise->of[tenant->index];
    for (size_t i = 0; i < outcomes->count; i++) {
        if (shelf_equals(&outcomes->shelves[i], &shelf)) {
            return;
        }
    }
    REQUIRE(outcomes->count < OUTCOMES_MAX, "too many calls have failed in a row");
    outcomes->shelves[outcomes->count++] = shelf;
    recorder_promise(promise, sizeof *promise);
}

void tenant_acknowledge(struct tenant *tenant, struct shelf shelf)
{
    tenant->shelf = shelf;
    tenant->host->promise.of[tenant->index] = (struct outcomes){0};
    tenant_allow(tenant, shelf);
}

void host_risk_fault(struct host *host)
{
    static const enum fault faults[] = {FAULT_SYNC,  FAULT_SYNC,        FAULT_SYNC,
                                        FAULT_WRITE, FAULT_SHORT_WRITE, FAULT_OPEN};
    uint64_t *random = &host->random;
    if ((host->flags & HOST_FAULTS) != 0 && one_in(random, 2)) {
        const enum fault fault = faults[test_random_below(random, LENGTH_OF(faults))];
        recorder_plan_fault(fault, test_random_below(random, 1 + test_random_below(random, 10)));
    }
}

bool tenant_call_worked(const struct tenant *tenant, sill_status status)
{
    recorder_cancel_faults();
    REQUIRE(status == SILL_OK || ((status == SILL_IO || status == SILL_FULL) &&
                                  recorder_fault_count() > tenant->faults_mended),
            "%s: %s", sill_status_name(status), test_error.message);
    return status == SILL_OK;
}

void tenant_start_from(struct tenant *tenant, struct shelf shelf)
{
    tenant_acknowledge(tenant, shelf);
    tenant->faults_mended = recorder_fault_count();
    const struct saved *current = shelf_current(&shelf);
    tenant->last_id = current != NULL ? current->id : 0;
    tenant->live = current != NULL ? *current->contents : (struct contents){0};
    for (size_t i = 0; current == NULL && i < TABLES; i++) {
        OK(contents_reset_table(&tenant->live, tenant->store, shelf.groups, i));
    }
}

struct tenant *host_open(struct host *host, size_t index)
{
    struct tenant *tenant = &host->tenants[index];
    struct outcomes *outcomes = &host->promise.of[index];
    tenant_close(tenant);
    if (outcomes->count == 0) {
        *outcomes = (struct outcomes){1, {{.kind = SHELF_NO_STORE}}};
        tenant_allow(tenant, (struct shelf){SHELF_STORE, .groups = {0, GROUPS}});
    }
    const sill_store_options options = {
        sizeof options, (host->flags & HOST_KEEPS_FORKS) != 0 ? SILL_STORE_KEEP_FORKS : 0,
        .group_count = GROUPS};
    const struct location folder = store_location(host->root, index);
    do {
        host_risk_fault(host);
    } while (!tenant_call_worked(
        tenant, sill_store_open(host->pool, folder.text, &options, &tenant->store, &test_error)));

    /* Whichever outcome the opening shows is acknowledged by it. */
    const struct shelf *shelf = oracle_match(outcomes, tenant->store);
    REQUIRE(shelf != NULL, "%s", last_complaint());
    tenant->last_sequence = shelf_last_sequence(shelf);
    tenant_start_from(tenant, *shelf);
    return tenant;
}

uint64_t tenant_token(const struct tenant *tenant, size_t which)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_checkpoint_at(tenant->store, which, &info, &test_error));
    return info.token;
}
