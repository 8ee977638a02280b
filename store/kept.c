#include "store/kept.h"

#include <inttypes.h>

#include "base/options.h"
#include "store/purge.h"

sill_status kept_change_failed(sill_store *store, const sill_error *cause, sill_error *error)
{
    if (store->history.in_doubt || store->history.sync_failed) {
        store_poison(store, cause);
    }
    return error_copy(error, cause);
}

sill_status kept_find(const sill_store *store, int64_t id, uint64_t token, const struct kept **kept,
                      sill_error *error)
{
    const struct catalog *catalog = &store->history.catalog;
    *kept = catalog_find(catalog, id, token);
    if (*kept != NULL) {
        return SILL_OK;
    }
    if (catalog->count == 0) {
        return error_set(error, SILL_NOT_FOUND, "%s: the store has no checkpoint",
                         store->directory);
    }
    return error_set(error, SILL_NOT_FOUND,
                     "%s: checkpoint %" PRId64 "%s is not kept; those that are go from %" PRId64
                     " to %" PRId64,
                     store->directory, id, token != 0 ? " with that token" : "",
                     catalog->kept[0].id, catalog->kept[catalog->count - 1].id);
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

static sill_status describe(const sill_store *store, const struct kept *kept,
                            sill_checkpoint_info *info, sill_error *error)
{
    const sill_checkpoint_info result = history_describe(&store->history, kept);
    return options_write(info, &result, sizeof result, "sill_checkpoint_info", error);
}

sill_status sill_checkpoint_at(sill_store *store, size_t index, sill_checkpoint_info *info,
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

static sill_status read_metadata(sill_store *store, const struct kept *kept, sill_buffer *metadata,
                                 sill_error *error)
{
    struct manifest manifest;
    manifest_init(&manifest, &store->files, store->group_count);
    sill_status status =
        manifest_read(&manifest, &store->files, kept->token, kept->manifest_checksum, error);
    if (status == SILL_OK) {
        status = caller_buffer_append(metadata, manifest.metadata, error);
    }
    manifest_free(&manifest);
    return store_explain(store, kept->token, status, error);
}

sill_status sill_checkpoint_find(sill_store *store, int64_t id, uint64_t token,
                                 sill_checkpoint_info *info, sill_buffer *metadata,
                                 sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    if (metadata != NULL) {
        metadata->size = 0;
    }
    pthread_mutex_lock(&store->history_mutex);
    const struct kept *kept = NULL;
    sill_status status = kept_find(store, id, token, &kept, error);
    if (status == SILL_OK && info != NULL) {
        status = describe(store, kept, info, error);
    }
    if (status == SILL_OK && metadata != NULL) {
        status = read_metadata(store, kept, metadata, error);
    }
    pthread_mutex_unlock(&store->history_mutex);
    return status;
}
