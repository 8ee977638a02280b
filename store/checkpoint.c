#include "store/checkpoint.h"

#include <inttypes.h>

#include "base/options.h"
#include "store/disk_cap.h"
#include "store/export.h"
#include "store/job.h"
#include "store/kept.h"
#include "store/reclaim.h"
#include "store/snapshot.h"

struct sill_checkpoint {
    sill_store *store;
    struct list link;
    int64_t id;
    uint64_t sequence;
    uint64_t restore_count; /* The store's, at the begin. */
    struct buffer metadata; /* Shares. */
    struct snapshot snapshot;
};

static void free_checkpoint(sill_checkpoint *checkpoint)
{
    list_remove(&checkpoint->link);
    snapshot_free(checkpoint->store, &checkpoint->snapshot);
    buffer_free(&checkpoint->metadata);
    heap_free(checkpoint->store->heap, checkpoint, sizeof *checkpoint);
}

void checkpoints_free_all(sill_store *store)
{
    LIST_EACH (link, &store->checkpoints) {
        free_checkpoint(CONTAINER_OF(link, sill_checkpoint, link));
    }
}

static sill_status check_id(sill_store *store, int64_t id, sill_error *error)
{
    int64_t highest = store->current_id;
    LIST_EACH (link, &store->checkpoints) {
        const sill_checkpoint *begun = CONTAINER_OF(link, sill_checkpoint, link);
        if (begun->restore_count == store->restore_count && begun->id > highest) {
            highest = begun->id;
        }
    }
    if (id < 0) {
        return error_set(error, SILL_INVALID, "a checkpoint id cannot be negative");
    }
    if (id <= highest) {
        return error_set(error, SILL_INVALID,
                         "checkpoint id %" PRId64 " is not above %" PRId64 ", which has %s", id,
                         highest, highest == store->current_id ? "finished" : "begun");
    }
    return SILL_OK;
}

static sill_status begin(sill_checkpoint *checkpoint, sill_error *error)
{
    sill_store *store = checkpoint->store;
    TRY(store_check_writable(store, error));
    TRY(check_id(store, checkpoint->id, error));
    TRY(snapshot_take(store, &checkpoint->snapshot, error));
    checkpoint->sequence = ++store->last_sequence;
    checkpoint->restore_count = store->restore_count;
    list_move_last(&store->checkpoints, &checkpoint->link);
    pool_note_calm(store->pool);
    return SILL_OK;
}

sill_status sill_checkpoint_begin(sill_store *store, int64_t id, sill_bytes metadata,
                                  sill_checkpoint **checkpoint, sill_error *error)
{
    REQUIRE_ARGUMENT(checkpoint, error);
    *checkpoint = NULL;
    REQUIRE_ARGUMENT(store, error);
    TRY(CHECK_BYTES(metadata, "metadata", SILL_METADATA_SIZE_MAX, error));
    sill_checkpoint *made = heap_alloc(store->heap, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    *made = (sill_checkpoint){.store = store, .id = id, .metadata = buffer_on(store->heap)};
    list_init(&made->link);
    sill_status status = shares_assign(&made->metadata, store->groups.owned, metadata, error);
    store_lock(store);
    status = status == SILL_OK ? begin(made, error) : status;
    if (status == SILL_OK) {
        *checkpoint = made;
    } else {
        free_checkpoint(made);
    }
    store_unlock(store);
    return status;
}

/* Under the lock. */
static sill_status check_still_wanted(const sill_checkpoint *checkpoint, sill_error *error)
{
    if (checkpoint->restore_count != checkpoint->store->restore_count) {
        return error_set(error, SILL_GONE,
                         "the store was restored after checkpoint %" PRId64 " began",
                         checkpoint->id);
    }
    return store_check_writable(checkpoint->store, error);
}

/* How many of the snapshot's layers have no run yet. */
struct unwritten {
    size_t waiting;
    size_t being_written;
};

/* Under the lock. Adds the files of the layers that have runs. */
static sill_status survey(const sill_checkpoint *checkpoint, struct file_list *files,
                          struct unwritten *unwritten, sill_error *error)
{
    TRY(check_still_wanted(checkpoint, error));
    *unwritten = (struct unwritten){0};
    for (size_t table = 0; table < checkpoint->snapshot.count; table++) {
        const struct contents *contents = &checkpoint->snapshot.tables[table].contents;
        for (size_t bucket = 0; bucket < contents->bucket_count; bucket++) {
            for (size_t i = 0; i < contents->buckets[bucket]->layer_count; i++) {
                const struct layer *layer = contents->buckets[bucket]->layers[i];
                if (layer->run != NULL) {
                    TRY(file_list_add_run(files, layer->run, error));
                } else {
                    ++*(layer->busy ? &unwritten->being_written : &unwritten->waiting);
                }
            }
        }
    }
    return SILL_OK;
}

static sill_status sync_files(sill_store *store, const struct file_list *files, sill_error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        sill_error cause;
        if (run_file_sync(files->files[i], &cause) != SILL_OK) {
            if (files->files[i]->sync_failed) {
                store_poison(store, &cause);
            }
            return error_copy(error, &cause);
        }
    }
    return SILL_OK;
}

/* Syncs what is written while a worker writes the rest, and writes what no worker has taken. */
static sill_status write_layers(const sill_checkpoint *checkpoint, bool durably,
                                struct file_list *files, sill_error *error)
{
    sill_store *store = checkpoint->store;
    for (;;) {
        struct unwritten unwritten;
        store_lock(store);
        const uint64_t ended = store->ended_jobs;
        const sill_status status = survey(checkpoint, files, &unwritten, error);
        store_unlock(store);
        TRY(status);
        TRY(durably ? sync_files(store, files, error) : SILL_OK);
        if (unwritten.waiting > 0) {
            TRY(job_run(store, JOB_SPILL | JOB_RETRY, error));
        } else if (unwritten.being_written == 0) {
            return SILL_OK;
        } else {
            store_lock(store);
            while (store->ended_jobs == ended) {
                store_wait_for_job(store);
            }
            store_unlock(store);
        }
    }
}

static void describe_table(struct manifest *manifest, const sill_table *table)
{
    const struct contents *contents = &table->contents;
    const struct schema *schema = contents->schema;
    manifest_put_table(manifest,
                       &(struct manifest_table){
                           .name = {table->name, strlen(table->name)},
                           .combiner_name = {schema->combiner_name, strlen(schema->combiner_name)},
                           .metadata = blob_bytes(contents->metadata),
                           .flags = schema->flags,
                           .rule = schema->rule,
                           .bucket_span = schema->bucket_span,
                           .horizon = contents->horizon,
                           .horizons = blob_bytes(contents->horizons),
                           .bucket_count = contents->bucket_count});
    for (size_t i = 0; i < contents->bucket_count; i++) {
        const struct bucket *bucket = contents->buckets[i];
        manifest_put_bucket(manifest,
                            &(struct manifest_bucket){bucket->number, bucket->entry_count,
                                                      bucket->uncounted, bucket->layer_count});
        for (size_t layer = 0; layer < bucket->layer_count; layer++) {
            manifest_put_run(manifest, bucket->layers[layer]->run);
        }
    }
}

static sill_status describe(const sill_checkpoint *checkpoint, bool durably,
                            struct manifest *manifest, sill_error *error)
{
    manifest->id = checkpoint->id;
    manifest->groups = checkpoint->store->groups;
    TRY(write_layers(checkpoint, durably, &manifest->files, error));
    /* The snapshot is ours alone, and its layers keep the runs that they have: no lock is needed.
     */
    manifest_put_header(manifest, buffer_bytes(&checkpoint->metadata), checkpoint->snapshot.count);
    for (size_t i = 0; i < checkpoint->snapshot.count; i++) {
        describe_table(manifest, &checkpoint->snapshot.tables[i]);
    }
    return manifest_finish(manifest, error);
}

/* Under the lock. */
static void count_checkpoint(sill_store_stats *stats, const struct file_list *files,
                             size_t manifest_size)
{
    stats->checkpoints++;
    stats->checkpoint_bytes = stats->checkpoint_new_bytes = manifest_size;
    for (size_t i = 0; i < files->count; i++) {
        struct run_file *file = files->files[i];
        stats->checkpoint_bytes += file->identity.size;
        stats->checkpoint_new_bytes += file->was_checkpointed ? 0 : file->identity.size;
        file->was_checkpointed = true;
    }
}

/* Under the history's mutex. */
static sill_status publish(const sill_checkpoint *checkpoint, struct manifest *manifest,
                           sill_checkpoint_info *info, sill_error *error)
{
    sill_store *store = checkpoint->store;
    store_lock(store);
    const sill_status status = check_still_wanted(checkpoint, error);
    store_unlock(store);
    TRY(status);
    const struct kept kept = {
        .id = checkpoint->id, .token = random_u64() | 1, .sequence = checkpoint->sequence};
    sill_error cause;
    if (history_add(&store->history, kept, manifest, &cause) != SILL_OK) {
        return kept_change_failed(store, &cause, error);
    }
    const struct kept *added = catalog_find(&store->history.catalog, kept.id, kept.token);
    if (info != NULL) {
        *info = history_describe(&store->history, added);
    }
    store_lock(store);
    store->current_id = kept.id > store->current_id ? kept.id : store->current_id;
    store->stats.manifest_bytes += manifest->bytes.size;
    count_checkpoint(&store->stats, &added->files, manifest->bytes.size);
    store_unlock(store);
    return SILL_OK;
}

static sill_status finish(const sill_checkpoint *checkpoint, struct manifest *manifest,
                          sill_checkpoint_info *info, sill_error *error)
{
    sill_store *store = checkpoint->store;
    /* Once the checkpoint is kept, nothing may fail. */
    sill_checkpoint_info result = {0};
    if (info != NULL) {
        TRY(options_write(info, &result, sizeof result, "sill_checkpoint_info", error));
    }
    store->files.expects_syncs = true;
    TRY(describe(checkpoint, true, manifest, error));
    TRY(disk_cap_admit_manifest(store, manifest->bytes.size, error));
    pthread_mutex_lock(&store->history_mutex);
    const sill_status status = publish(checkpoint, manifest, info != NULL ? &result : NULL, error);
    pthread_mutex_unlock(&store->history_mutex);
    TRY(status);
    return info != NULL ? options_write(info, &result, sizeof result, "sill_checkpoint_info", error)
                        : SILL_OK;
}

static void end(sill_checkpoint *checkpoint)
{
    sill_store *store = checkpoint->store;
    sill_checkpoint_cancel(checkpoint);
    file_set_reap(&store->files);
    /* A store that is only ever checkpointed must still get its merges. */
    (void)reclaim_if_needed(store, NULL);
}

sill_status sill_checkpoint_finish(sill_checkpoint *checkpoint, sill_checkpoint_info *info,
                                   sill_error *error)
{
    REQUIRE_ARGUMENT(checkpoint, error);
    sill_store *store = checkpoint->store;
    struct manifest manifest;
    manifest_init(&manifest, &store->files);
    const sill_status status = finish(checkpoint, &manifest, info, error);
    manifest_free(&manifest);
    end(checkpoint);
    return status;
}

sill_status sill_checkpoint_export(sill_checkpoint *checkpoint, sill_export **handle,
                                   sill_error *error)
{
    if (handle == NULL) {
        sill_checkpoint_cancel(checkpoint);
    }
    REQUIRE_ARGUMENT(handle, error);
    *handle = NULL;
    REQUIRE_ARGUMENT(checkpoint, error);
    sill_export *made = export_new(checkpoint->store);
    const sill_status status = made != NULL
                                   ? describe(checkpoint, false, export_manifest(made), error)
                                   : error_no_memory(error);
    if (status == SILL_OK) {
        const struct manifest *manifest = export_manifest(made);
        store_lock(checkpoint->store);
        count_checkpoint(&checkpoint->store->stats, &manifest->files, manifest->bytes.size);
        store_unlock(checkpoint->store);
    }
    end(checkpoint);
    if (status != SILL_OK) {
        sill_export_close(made);
        return status;
    }
    *handle = made;
    return SILL_OK;
}

void sill_checkpoint_cancel(sill_checkpoint *checkpoint)
{
    if (checkpoint != NULL) {
        sill_store *store = checkpoint->store;
        store_lock(store);
        free_checkpoint(checkpoint);
        store_unlock(store);
    }
}

sill_status sill_store_checkpoint(sill_store *store, int64_t id, sill_bytes metadata,
                                  sill_error *error)
{
    sill_checkpoint *checkpoint = NULL;
    TRY(sill_checkpoint_begin(store, id, metadata, &checkpoint, error));
    return sill_checkpoint_finish(checkpoint, NULL, error);
}
