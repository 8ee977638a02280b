#include "power/oracle.h"

#include "power/simulation.h"

/* What a store says of its checkpoints, without their entries. */
struct listed {
    sill_checkpoint_info info;
    uint64_t metadata[GROUPS];
};

struct listing {
    sill_groups groups;
    size_t count;
    struct listed checkpoints[SAVED_MAX + 1];
};

static bool read_metadata(sill_store *store, struct listed *listed)
{
    sill_buffer bytes = {0};
    sill_share share = SILL_SHARE_INIT;
    sill_status status = SILL_OK;
    for (size_t i = 0; status == SILL_OK; i++) {
        status = sill_store_checkpoint_share_at(store, listed->info.id, listed->info.token, i,
                                                &share, &bytes, &test_error);
        for (uint32_t at = share.groups.first; status == SILL_OK && at < share.groups.end; at++) {
            listed->metadata[at] = contents_hash_of((sill_bytes){bytes.data, bytes.size});
        }
    }
    sill_buffer_free(&bytes);
    DEMAND(status == SILL_NOT_FOUND, "%s", test_error.message);
    return true;
}

static bool read_listing(sill_store *store, struct listing *listing)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    OK(sill_store_get_stats(store, &stats, &test_error));
    *listing = (struct listing){.groups = stats.groups};
    for (; listing->count < LENGTH_OF(listing->checkpoints); listing->count++) {
        struct listed *listed = &listing->checkpoints[listing->count];
        listed->info = (sill_checkpoint_info)SILL_CHECKPOINT_INFO_INIT;
        if (sill_store_checkpoint_at(store, listing->count, &listed->info, NULL) != SILL_OK) {
            break;
        }
        if (!read_metadata(store, listed)) {
            return false;
        }
    }
    return true;
}

static bool lists_shelf(const struct listing *listing, const struct shelf *shelf)
{
    bool same = shelf->kind == SHELF_STORE && shelf->count == listing->count &&
                memcmp(&shelf->groups, &listing->groups, sizeof shelf->groups) == 0;
    for (size_t i = 0; same && i < listing->count; i++) {
        const struct listed *listed = &listing->checkpoints[i];
        const struct saved *saved = &shelf->saved[i];
        same = listed->info.id == saved->id &&
               (listed->info.is_current != 0) == (saved->contents == shelf->current);
        for (size_t group = 0; group < GROUPS; group++) {
            same &= listed->metadata[group] == saved->contents->groups[group].checkpoint_metadata;
        }
    }
    return same;
}

static const struct shelf *match(const struct outcomes *outcomes, const struct listing *listing)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        if (lists_shelf(listing, &outcomes->shelves[i])) {
            return &outcomes->shelves[i];
        }
    }
    char ids[32 * LENGTH_OF(listing->checkpoints)] = "";
    for (size_t i = 0, used = 0; i < listing->count; i++) {
        const sill_checkpoint_info *info = &listing->checkpoints[i].info;
        used += (size_t)snprintf(ids + used, sizeof ids - used, " %" PRId64 "%s", info->id,
                                 info->is_current ? " (current)" : "");
    }
    complain("a store keeps [%s ], which is none of the %zu allowed outcomes", ids,
             outcomes->count);
    return NULL;
}

const struct shelf *oracle_match(const struct outcomes *outcomes, sill_store *store)
{
    struct listing listing;
    return read_listing(store, &listing) ? match(outcomes, &listing) : NULL;
}

static bool check_open_store(const struct outcomes *outcomes, sill_store *store)
{
    struct listing listing;
    const struct shelf *shelf = read_listing(store, &listing) ? match(outcomes, &listing) : NULL;
    if (shelf == NULL) {
        return false;
    }
    sill_table *table = NULL;
    if (shelf->count == 0) {
        DEMAND(sill_store_table_at(store, 0, &table, NULL) == SILL_NOT_FOUND,
               "a store without checkpoints has a table");
        return true;
    }
    bool same = contents_are_in(shelf->current, store);
    for (size_t i = 0; same && i < shelf->count; i++) {
        const sill_checkpoint_info *info = &listing.checkpoints[i].info;
        if (!info->is_current) {
            DEMAND_OK(sill_store_restore(store, info->id, info->token, &test_error));
            same = contents_are_in(shelf->saved[i].contents, store);
        }
    }
    return same;
}

static bool allows_refusal(const struct outcomes *outcomes, sill_status status)
{
    bool allowed = false;
    for (size_t i = 0; i < outcomes->count; i++) {
        allowed |= outcomes->shelves[i].kind == SHELF_NO_STORE && status == SILL_MISSING;
        allowed |= outcomes->shelves[i].kind == SHELF_UNFINISHED && status == SILL_INVALID;
    }
    return allowed;
}

struct recovery {
    const char *root;
    sill_pool *pool;
    sill_store *stores[STORES];
};

static bool check_store(struct recovery *recovery, size_t index, const struct outcomes *outcomes,
                        uint32_t flags)
{
    const sill_store_options options = {sizeof options, .flags = flags};
    const sill_status status =
        sill_store_open(recovery->pool, store_location(recovery->root, index).text, &options,
                        &recovery->stores[index], &test_error);
    if (status != SILL_OK) {
        DEMAND(allows_refusal(outcomes, status), "%s", test_error.message);
        return true;
    }
    return check_open_store(outcomes, recovery->stores[index]);
}

static bool check_repetition(struct recovery *recovery, const struct transfer *transfer)
{
    sill_store_close(recovery->stores[transfer->target]);
    recovery->stores[transfer->target] = NULL;
    sill_store *source = recovery->stores[transfer->origins[0].store];
    transfer_prepare(transfer, recovery->root, source);
    DEMAND_OK(transfer_run(transfer, recovery->root, recovery->pool, source));
    const struct outcomes result = {1, {transfer->result}};
    return check_store(recovery, transfer->target, &result, SILL_STORE_MUST_EXIST);
}

bool oracle_check(const char *root, const void *promise, enum crash crash)
{
    (void)crash;
    const struct promise *promised = promise;
    const bool is_moving = promised->transfer.kind != TRANSFER_NONE;
    struct recovery recovery = {.root = root};
    const sill_pool_options options = {sizeof options, .flags = SILL_POOL_NO_WORKERS};
    OK(sill_pool_open(&options, &recovery.pool, &test_error));
    bool passed = true;
    for (size_t i = 0; passed && i < STORES; i++) {
        /* A writer would sweep away the half-made files that the repetition has to cope with. */
        const bool is_target = is_moving && i == promised->transfer.target;
        passed = promised->of[i].count == 0 ||
                 check_store(&recovery, i, &promised->of[i],
                             is_target ? SILL_STORE_READ_ONLY : SILL_STORE_MUST_EXIST);
    }
    passed = passed && (!is_moving || check_repetition(&recovery, &promised->transfer));
    for (size_t i = 0; i < STORES; i++) {
        sill_store_close(recovery.stores[i]);
    }
    sill_pool_close(recovery.pool);
    return passed;
}
