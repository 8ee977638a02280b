/* Restoring: a manifest is loaded into a snapshot, which replaces the live tables only once nothing
 * can fail any more. No run is read, so the cost does not grow with the state. */
#include "store/kept.h"
#include "store/snapshot.h"

static sill_status load_run(sill_store *store, struct manifest *manifest, struct schema *schema,
                            struct bucket *bucket, sill_error *error)
{
    const struct run_format format = schema_run_format(schema, bucket->number);
    struct layer *layer = layer_new(store, schema, bucket->number);
    if (layer == NULL || (layer->run = run_new(store->heap, &format)) == NULL ||
        bucket_push_layer(store, bucket, layer, error) != SILL_OK) {
        layer_release(layer);
        return error_no_memory(error);
    }
    layer_update(layer);
    return manifest_get_run(manifest, layer->run, error);
}

static sill_status load_bucket(sill_store *store, struct manifest *manifest,
                               struct contents *contents, sill_error *error)
{
    struct manifest_bucket stored;
    TRY(manifest_get_bucket(manifest, &stored, error));
    const int64_t time = schema_bucket_times(contents->schema, stored.number).first;
    struct bucket *bucket = NULL;
    TRY(contents_get_bucket(store, contents, time, &bucket, error));
    bucket->entry_count = stored.entry_count;
    bucket->uncounted = stored.uncounted;
    bucket_note_change(store, bucket);
    for (size_t i = 0; i < stored.run_count; i++) {
        TRY(load_run(store, manifest, contents->schema, bucket, error));
    }
    return SILL_OK;
}

static sill_status load_table(sill_store *store, struct manifest *manifest,
                              struct snapshot *snapshot, sill_error *error)
{
    struct manifest_table stored;
    TRY(manifest_get_table(manifest, &stored, error));
    sill_table *owner = NULL;
    TRY(tables_get_handle(store, stored.name, &owner, error));
    struct contents *contents = NULL;
    TRY(snapshot_add_table(snapshot, owner, &contents, error));
    contents_init(contents, schema_new(store->heap, owner, &stored));
    if (contents->schema == NULL) {
        return error_no_memory(error);
    }
    contents->horizon = stored.horizon;
    contents->highest_horizon =
        shares_horizon_span(stored.horizons, store->groups.owned, stored.horizon).highest;
    TRY(blob_assign(store->heap, &contents->horizons, stored.horizons, error));
    TRY(blob_assign(store->heap, &contents->metadata, stored.metadata, error));
    for (size_t i = 0; i < stored.bucket_count; i++) {
        TRY(load_bucket(store, manifest, contents, error));
    }
    return SILL_OK;
}

static sill_status check_files(const sill_store *store, const struct file_list *files,
                               sill_error *error)
{
    for (size_t i = files->count; i-- > 0;) { /* The newest are the first that a writer drops. */
        TRY(run_file_check_size(files->files[i], error));
        if ((store->flags & SILL_STORE_HOLD_FILES) != 0) {
            TRY(run_file_prepare(files->files[i], error));
        }
        if ((store->flags & SILL_STORE_VERIFY) != 0) {
            TRY(run_file_check_hash(files->files[i], error));
        }
    }
    return SILL_OK;
}

static void install(sill_store *store, struct snapshot *snapshot, const struct kept *kept)
{
    for (size_t i = 0; i < store->table_count; i++) {
        contents_free(store, &store->tables[i]->contents);
    }
    for (size_t i = 0; i < snapshot->count; i++) {
        struct contents *contents = &snapshot->tables[i].contents;
        contents->schema->owner->contents = *contents;
        contents_init(contents, NULL);
    }
    store->current_id = kept != NULL ? kept->id : -1;
    store->restored_token = kept != NULL ? kept->token : 0;
    store->restore_count++;
    store->generation++;
    store->poison.status = SILL_OK;
    store->member.spill_failed = false;
    store->merge_failed = false;
}

/* With the store locked throughout, since no other thread may see the layers half made. */
static sill_status load_and_install(sill_store *store, struct manifest *manifest,
                                    const struct kept *kept, sill_error *error)
{
    struct snapshot snapshot = {0};
    sill_status status = SILL_OK;
    store_lock(store);
    for (size_t i = 0; i < manifest->table_count && status == SILL_OK; i++) {
        status = load_table(store, manifest, &snapshot, error);
    }
    sill_error cause = {.status = SILL_OK};
    if (status == SILL_OK && history_make_current(&store->history, kept, &cause) == SILL_OK) {
        install(store, &snapshot, kept);
    }
    snapshot_free(store, &snapshot);
    store_unlock(store);
    return cause.status != SILL_OK ? kept_change_failed(store, &cause, error) : status;
}

static sill_status restore(sill_store *store, int64_t id, uint64_t token, struct manifest *manifest,
                           sill_error *error)
{
    if (id == SILL_CHECKPOINT_CURRENT && token == 0 && store->history.catalog.count == 0) {
        return load_and_install(store, manifest, NULL, error);
    }
    const struct kept *kept = NULL;
    TRY(kept_read(store, id, token, &kept, manifest, error));
    sill_status status = check_files(store, &manifest->files, error);
    status = status == SILL_OK ? load_and_install(store, manifest, kept, error) : status;
    return store_explain(store, kept->token, status, error);
}

sill_status sill_store_restore(sill_store *store, int64_t id, uint64_t token, sill_error *error)
{
    REQUIRE_ARGUMENT(store, error);
    struct manifest manifest;
    manifest_init(&manifest, &store->files);
    pthread_mutex_lock(&store->history_mutex);
    const sill_status status = restore(store, id, token, &manifest, error);
    pthread_mutex_unlock(&store->history_mutex);
    manifest_free(&manifest);
    file_set_reap(&store->files);
    return status;
}
