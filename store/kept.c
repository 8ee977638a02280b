#include "store/kept.h"

#include "base/options.h"
#include "store/purge.h"

sill_status kept_change_failed(sill_store *store, const sill_error *cause, sill_error *error)
{
    if (store->history.in_doubt || store->history.sync_failed) {
        store_poison(store, cause);
    }
    return error_copy(error, cause);
}

sill_status kept_read(sill_store *store, int64_t id, uint64_t token, const struct kept **kept,
                      struct manifest *manifest, sill_error *error)
{
    const struct catalog *catalog = &store->history.catalog;
    TRY(catalog_choose(catalog, store->directory, id, token, kept, error));
    const sill_status status =
        manifest_read(manifest, &store->files, store->directory, catalog, *kept, error);
    return store_explain(store, (*kept)->token, status, error);
}

static void purge_replay_buffers(sill_store *store, int64_t id)
{
    store_lock(store);
    for (size_t i = 0; i < store->table_count; i++) {
        const struct schema *schema = store->tables[i]->contents.schema;
        if (schema != NULL && (schema->flags & SILL_TABLE_TIMED_BY_CHECKPOINT) != 0) {
            table_purge(store->tables[i], id);
        }
    }
    store_unlock(store);
}

sill_status sill_store_commit(sill_store *store, int64_t id, sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    TRY(store_refuse_read_only(store, error));
    if (id < 0) {
        return error_set(error, SILL_INVALID, "a checkpoint id cannot be negative");
    }
    pthread_mutex_lock(&store->history_mutex);
    sill_error cause;
    sill_status status = history_commit(&store->history, id, &cause);
    if (status == SILL_OK) {
        purge_replay_buffers(store, id);
    } else {
        status = kept_change_failed(store, &cause, error);
    }
    pthread_mutex_unlock(&store->history_mutex);
    file_set_reap(&store->files);
    return status;
}

sill_status sill_store_drop_checkpoint(sill_store *store, int64_t id, uint64_t token,
                                       sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    TRY(store_refuse_read_only(store, error));
    pthread_mutex_lock(&store->history_mutex);
    const struct kept *kept = NULL;
    sill_status status =
        catalog_choose(&store->history.catalog, store->directory, id, token, &kept, error);
    sill_error cause;
    if (status == SILL_OK && history_drop(&store->history, kept, &cause) != SILL_OK) {
        status = kept_change_failed(store, &cause, error);
    }
    pthread_mutex_unlock(&store->history_mutex);
    file_set_reap(&store->files);
    return status;
}

static sill_status describe(const sill_store *store, const struct kept *kept,
                            sill_checkpoint_info *info, sill_error *error)
{
    const sill_checkpoint_info result = history_describe(&store->history, kept);
    return options_write(info, &result, sizeof result, "sill_checkpoint_info", error);
}

sill_status sill_store_checkpoint_at(sill_store *store, size_t index, sill_checkpoint_info *info,
                                     sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(info, error);
    pthread_mutex_lock(&store->history_mutex);
    const struct catalog *catalog = &store->history.catalog;
    const sill_status status = index < catalog->count
                                   ? describe(store, &catalog->kept[index], info, error)
                                   : SILL_NOT_FOUND;
    pthread_mutex_unlock(&store->history_mutex);
    return status;
}

static sill_status describe_share(const struct manifest *manifest, size_t index, sill_share *info,
                                  sill_buffer *metadata, sill_error *error)
{
    const sill_groups owned = manifest->groups.owned;
    struct share share = {.groups.end = owned.first};
    for (size_t i = 0; i <= index; i++) {
        if (share.groups.end == owned.end) {
            return SILL_NOT_FOUND;
        }
        share = shares_find(manifest->metadata, owned, share.groups.end);
    }
    const sill_share result = {.groups = share.groups, .horizon = INT64_MIN};
    TRY(options_write(info, &result, sizeof result, "sill_share", error));
    return metadata != NULL ? caller_buffer_append(metadata, share.value, error) : SILL_OK;
}

static sill_status read_share(sill_store *store, int64_t id, uint64_t token, size_t index,
                              sill_share *info, sill_buffer *metadata, sill_error *error)
{
    struct manifest manifest;
    manifest_init(&manifest, &store->files);
    const struct kept *kept = NULL;
    sill_status status = kept_read(store, id, token, &kept, &manifest, error);
    if (status == SILL_OK) {
        status = describe_share(&manifest, index, info, metadata, error);
    }
    manifest_free(&manifest);
    return status;
}

sill_status sill_store_checkpoint_share_at(sill_store *store, int64_t id, uint64_t token,
                                           size_t index, sill_share *share, sill_buffer *metadata,
                                           sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(share, error);
    if (metadata != NULL) {
        metadata->size = 0;
    }
    pthread_mutex_lock(&store->history_mutex);
    const sill_status status = read_share(store, id, token, index, share, metadata, error);
    pthread_mutex_unlock(&store->history_mutex);
    return status;
}

sill_status sill_store_find_checkpoint(sill_store *store, int64_t id, uint64_t token,
                                       sill_checkpoint_info *info, sill_buffer *metadata,
                                       sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    if (metadata != NULL) {
        metadata->size = 0;
    }
    pthread_mutex_lock(&store->history_mutex);
    const struct kept *kept = catalog_find(&store->history.catalog, id, token);
    sill_status status = kept != NULL ? SILL_OK : SILL_NOT_FOUND;
    if (status == SILL_OK && info != NULL) {
        status = describe(store, kept, info, error);
    }
    if (status == SILL_OK && metadata != NULL) {
        status = read_share(store, id, token, 0, &(sill_share)SILL_SHARE_INIT, metadata, error);
    }
    pthread_mutex_unlock(&store->history_mutex);
    return status;
}
