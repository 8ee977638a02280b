#include "power/steps.h"

#include "power/recorder.h"
#include "power/simulation.h"

static struct begun take_begun(struct tenant *tenant, size_t which)
{
    const struct begun begun = tenant->begun[which];
    memmove(&tenant->begun[which], &tenant->begun[which + 1],
            (--tenant->begun_count - which) * sizeof begun);
    return begun;
}

static bool try_finish(struct tenant *tenant, size_t which)
{
    const struct begun begun = take_begun(tenant, which);
    const struct shelf after = shelf_after_finish(tenant->shelf, begun.saved,
                                                  (tenant->host->flags & HOST_KEEPS_FORKS) != 0);
    tenant_allow(tenant, after);
    host_risk_fault(tenant->host);
    if (!tenant_call_worked(tenant, sill_checkpoint_finish(begun.handle, NULL, &test_error))) {
        return false;
    }
    tenant_acknowledge(tenant, after);
    return true;
}

static bool try_begin(struct tenant *tenant)
{
    uint64_t *random = &tenant->host->random;
    const sill_bytes metadata =
        test_noise(test_random(random), 8 + test_random_below(random, 2 * SECTOR_SIZE));
    for (uint32_t group = tenant->shelf.groups.first; group < tenant->shelf.groups.end; group++) {
        tenant->live.groups[group].checkpoint_metadata = contents_hash_of(metadata);
    }
    struct begun begun = {.saved = {++tenant->last_id, ++tenant->last_sequence,
                                    simulation_keep(&tenant->live, sizeof tenant->live)}};
    if (!tenant_call_worked(tenant, sill_checkpoint_begin(tenant->store, begun.saved.id, metadata,
                                                          &begun.handle, &test_error))) {
        return false;
    }
    tenant->begun[tenant->begun_count++] = begun;
    return true;
}

static bool try_restore(struct tenant *tenant, size_t which)
{
    const struct saved *saved = &tenant->shelf.saved[which];
    struct shelf after = tenant->shelf;
    after.current = saved->contents;
    const uint64_t token = tenant_token(tenant, which);
    tenant_allow(tenant, after);
    host_risk_fault(tenant->host);
    if (!tenant_call_worked(tenant,
                            sill_store_restore(tenant->store, saved->id, token, &test_error))) {
        return false;
    }
    tenant_start_from(tenant, after);
    while (tenant->begun_count > 0) {
        EXPECT(SILL_GONE, sill_checkpoint_finish(take_begun(tenant, 0).handle, NULL, &test_error));
    }
    return true;
}

static bool has_room(const struct tenant *tenant)
{
    return tenant->begun_count < BEGUN_MAX && tenant->shelf.count + tenant->begun_count < SAVED_MAX;
}

static void mend_unless(bool worked, struct tenant *tenant)
{
    if (worked) {
        return;
    }
    uint64_t *random = &tenant->host->random;
    if (tenant->shelf.count == 0 || one_in(random, 2) ||
        !try_restore(tenant, test_random_below(random, tenant->shelf.count))) {
        host_open(tenant->host, tenant->index);
    }
}

static void mend_if_failed(struct tenant *tenant, sill_status status)
{
    mend_unless(tenant_call_worked(tenant, status), tenant);
}

void step_write(struct tenant *tenant)
{
    uint64_t *random = &tenant->host->random;
    for (uint64_t count = 10 + test_random_below(random, 10); count > 0; count--) {
        mend_if_failed(tenant,
                       contents_write(&tenant->live, tenant->store, tenant->shelf.groups, random));
    }
}

void step_alter(struct tenant *tenant)
{
    uint64_t *random = &tenant->host->random;
    const sill_groups groups = tenant->shelf.groups;
    if (one_in(random, 2)) {
        mend_if_failed(tenant, contents_purge(&tenant->live, tenant->store, groups, random));
    } else if (one_in(random, 2)) {
        mend_if_failed(tenant, contents_set_metadata(&tenant->live, tenant->store, groups, random));
    } else {
        mend_if_failed(tenant, contents_reset_table(&tenant->live, tenant->store, groups,
                                                    test_random_below(random, TABLES)));
    }
}

void step_spill(struct tenant *tenant)
{
    host_risk_fault(tenant->host);
    mend_if_failed(tenant, sill_store_spill(tenant->store, &test_error));
}

void step_merge(struct tenant *tenant)
{
    host_risk_fault(tenant->host);
    mend_if_failed(tenant, sill_store_settle(tenant->store, &test_error));
}

void step_begin(struct tenant *tenant)
{
    mend_unless(!has_room(tenant) || try_begin(tenant), tenant);
}

void step_finish(struct tenant *tenant, size_t which)
{
    bool worked = which >= tenant->begun_count || try_finish(tenant, which);
    /* The store may refuse a second try, but must not acknowledge one that leans on lost data. */
    if (!worked && has_room(tenant) && try_begin(tenant)) {
        worked = try_finish(tenant, tenant->begun_count - 1);
    }
    mend_unless(worked, tenant);
}

void step_cancel(struct tenant *tenant, size_t which)
{
    if (which < tenant->begun_count) {
        sill_checkpoint_cancel(take_begun(tenant, which).handle);
    }
}

void step_commit(struct tenant *tenant, int64_t id)
{
    const struct shelf after = shelf_after_commit(tenant->shelf, id);
    tenant_allow(tenant, after);
    host_risk_fault(tenant->host);
    const bool worked =
        tenant_call_worked(tenant, sill_store_commit(tenant->store, id, &test_error));
    if (worked) {
        tenant_acknowledge(tenant, after);
    }
    mend_unless(worked, tenant);
}

void step_restore(struct tenant *tenant, size_t which)
{
    mend_unless(which >= tenant->shelf.count || try_restore(tenant, which), tenant);
}

void step_checkpoint(struct tenant *tenant)
{
    step_write(tenant);
    step_begin(tenant);
    if (tenant->begun_count > 0) {
        step_finish(tenant, tenant->begun_count - 1);
    }
}

void step_transfer(struct host *host)
{
    const struct transfer transfer = host->promise.transfer;
    struct tenant *target = &host->tenants[transfer.target];
    sill_store *source = host->tenants[transfer.origins[0].store].store;
    do {
        transfer_prepare(&transfer, host->root, source);
        target->faults_mended = recorder_fault_count();
        host_risk_fault(host);
    } while (!tenant_call_worked(target, transfer_run(&transfer, host->root, host->pool, source)));
    host->promise.transfer = (struct transfer){0};
    tenant_acknowledge(target, transfer.result);
}

static void start_transfer(struct host *host, const struct transfer *transfer)
{
    struct tenant *target = &host->tenants[transfer->target];
    host->promise.transfer = *transfer;
    if (target->shelf.kind == SHELF_NO_STORE) {
        host->promise.of[transfer->target] =
            (struct outcomes){2, {{.kind = SHELF_NO_STORE}, {.kind = SHELF_UNFINISHED}}};
    }
    tenant_allow(target, transfer->result);
    step_transfer(host);
}

static struct origin origin_in(const struct tenant *tenant, const struct saved *saved)
{
    return (struct origin){tenant->index, saved->id,
                           tenant_token(tenant, (size_t)(saved - tenant->shelf.saved))};
}

void step_export(struct tenant *tenant, size_t which, size_t target)
{
    const struct saved *saved = &tenant->shelf.saved[which];
    const struct shelf *before = &tenant->host->tenants[target].shelf;
    start_transfer(tenant->host,
                   &(struct transfer){TRANSFER_EXPORT,
                                      1,
                                      {origin_in(tenant, saved)},
                                      target,
                                      shelf_after_transfer(*before, tenant->shelf.groups, *saved)});
}

void step_import(struct tenant *first, struct tenant *second, enum transfer_kind kind,
                 sill_groups groups, size_t target)
{
    const struct tenant *sources[SOURCES_MAX] = {first, second};
    struct transfer transfer = {kind, .origin_count = second != NULL ? 2 : 1, .target = target};
    struct contents contents = {0};
    struct saved result = {0};
    for (size_t i = 0; i < transfer.origin_count; i++) {
        const struct shelf *shelf = &sources[i]->shelf;
        const struct saved *current = shelf_current(shelf);
        REQUIRE(current != NULL, "the workload imports from a store without checkpoints");
        transfer.origins[i] = origin_in(sources[i], current);
        result.id = current->id > result.id ? current->id : result.id;
        for (uint32_t group = groups.first; group < groups.end; group++) {
            if (group >= shelf->groups.first && group < shelf->groups.end) {
                contents.groups[group] = current->contents->groups[group];
            }
        }
    }
    result.contents = simulation_keep(&contents, sizeof contents);
    transfer.result = shelf_after_transfer((struct shelf){0}, groups, result);
    start_transfer(first->host, &transfer);
}
