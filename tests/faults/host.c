/* The host's life, and its steps that concern checkpoints. */
#include "faults/host.h"

#include <stdlib.h>

struct host *host_new(const char *root, uint32_t pool_flags, uint64_t seed)
{
    struct host *host = calloc(1, sizeof *host);
    REQUIRE(host != NULL, "out of memory");
    host->directory = path_in(root, "store");
    host->copy = path_in(root, "copy");
    host->pool_options = (sill_pool_options)SILL_POOL_OPTIONS_INIT;
    host->pool_options.flags = pool_flags;
    host->pool_options.memory_bytes = SILL_MEMORY_BYTES_MIN;
    host->random = seed;
    host->history.current_id = -1;
    host->copied.current_id = -1;
    return host;
}

static sill_status close_store(sill_store *store)
{
    sill_store_close(store);
    return SILL_OK;
}

void host_close_store(struct host *host)
{
    OK(EXPOSED(close_store(host->store)));
    host->store = NULL;
    host->begun = NULL;
    host->view = NULL;
}

void host_free(struct host *host)
{
    host_close_store(host);
    sill_pool_close(host->pool);
    scratch_free(&host->scratch);
    free(host);
}

void host_run(struct host *host, const step *steps)
{
    for (size_t i = 0; steps[i] != NULL; i++) {
        const sill_status status = steps[i](host);
        REQUIRE(status == SILL_OK, "step %zu gave %s: %s", i, sill_status_name(status),
                test_error.message);
    }
}

bool host_is_refused_writes(struct host *host)
{
    sill_error error;
    sill_checkpoint *checkpoint = NULL;
    const sill_status status =
        sill_checkpoint_begin(host->store, INT64_MAX, text(""), &checkpoint, &error);
    sill_checkpoint_cancel(checkpoint);
    REQUIRE(status == SILL_OK || strstr(error.message, "until it is restored") != NULL, "%s",
            error.message);
    return status != SILL_OK;
}

/* The history that the directory has, which must be one that the host can expect. */
static const struct history *find_history(const struct host *host, sill_store *store)
{
    if (lists_history(store, &host->history)) {
        return &host->history;
    }
    REQUIRE(host->in_doubt && lists_history(store, &host->unacknowledged),
            "the kept checkpoints are not those that were acknowledged");
    return &host->unacknowledged;
}

static sill_status open_with(struct host *host, uint32_t flags, sill_store **store)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = flags;
    options.group_count = GROUPS;
    const sill_status status =
        EXPOSED(sill_store_open(host->pool, host->directory.text, &options, store, &test_error));
    REQUIRE(status <= 0 && (status == SILL_OK) == (*store != NULL), "opening gave %s: %s",
            sill_status_name(status), test_error.message);
    return status;
}

sill_status step_open(struct host *host)
{
    host_close_store(host);
    if (host->pool == NULL) {
        ATTEMPT(sill_pool_open(&host->pool_options, &host->pool, &test_error));
    }
    PASS_ON(open_with(host, host->history.count > 0 ? SILL_STORE_MUST_EXIST : 0, &host->store));
    host->history = *find_history(host, host->store);
    host->in_doubt = false;
    host->live = *history_current(&host->history);
    return SILL_OK;
}

sill_status step_inspect(struct host *host)
{
    sill_store *store = NULL;
    PASS_ON(open_with(host, SILL_STORE_READ_ONLY | SILL_STORE_VERIFY, &store));
    const struct history *history = find_history(host, store);
    sill_status status = SILL_OK;
    for (size_t i = 0; i < history->count && status == SILL_OK; i++) {
        status = compare_checkpoint(store, &history->kept[i], &host->scratch);
    }
    OK(close_store(store));
    return status;
}

sill_status step_verify(struct host *host)
{
    sill_verdict *verdict = NULL;
    const sill_status status =
        EXPOSED(sill_verify(host->pool, host->directory.text, &verdict, &test_error));
    sill_verdict_close(verdict);
    return status;
}

/* A call was to change the history to `changed`. If it failed, only a store that refuses writes
 * may have got that far on disk. */
static sill_status conclude(struct host *host, sill_status status, const struct history *changed)
{
    if (status == SILL_OK) {
        host->history = *changed;
    } else if (!host->in_doubt && host_is_refused_writes(host)) {
        host->in_doubt = true;
        host->unacknowledged = *changed;
    }
    return status;
}

sill_status step_checkpoint(struct host *host)
{
    const int64_t id = ++host->last_id;
    struct history changed = host->history;
    history_add(&changed, id, &host->live);
    return conclude(
        host,
        EXPOSED(sill_store_checkpoint(host->store, id, item_bytes((uint16_t)id), &test_error)),
        &changed);
}

sill_status step_begin(struct host *host)
{
    const int64_t id = ++host->last_id;
    host->begun_state = (struct kept_state){id, host->live};
    return EXPOSED(sill_checkpoint_begin(host->store, id, item_bytes((uint16_t)id), &host->begun,
                                         &test_error));
}

sill_status step_finish(struct host *host)
{
    sill_checkpoint *begun = host->begun;
    if (begun == NULL) {
        return SILL_OK;
    }
    host->begun = NULL;
    struct history changed = host->history;
    history_add(&changed, host->begun_state.id, &host->begun_state.state);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    return conclude(host, EXPOSED(sill_checkpoint_finish(begun, &info, &test_error)), &changed);
}

sill_status step_commit(struct host *host)
{
    struct history changed = host->history;
    history_commit(&changed, host->last_id);
    return conclude(host, EXPOSED(sill_store_commit(host->store, host->last_id, &test_error)),
                    &changed);
}

static sill_status restore_to(struct host *host, int64_t id)
{
    sill_checkpoint_cancel(host->begun);
    host->begun = NULL;
    struct history changed = host->history;
    changed.current_id = id;
    const sill_status status = EXPOSED(sill_store_restore(host->store, id, 0, &test_error));
    PASS_ON(conclude(host, status, &changed));
    OK(status);
    host->in_doubt = false;
    host->live = *history_current(&host->history);
    return SILL_OK;
}

sill_status step_restore_oldest(struct host *host)
{
    return restore_to(host, host->history.count > 0 ? host->history.kept[0].id : -1);
}

sill_status step_restore_current(struct host *host)
{
    return restore_to(host, host->history.current_id);
}
