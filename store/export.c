#include "store/export.h"

#include "base/options.h"
#include "recovery/target.h"
#include "store/kept.h"

struct sill_export {
    sill_store *store;
    struct list link; /* Under the store's lock. */
    uint64_t token;
    struct manifest manifest; /* Its list of files is what pins them. */
};

static void free_export(sill_export *handle)
{
    list_remove(&handle->link);
    manifest_free(&handle->manifest);
    heap_free(handle->store->heap, handle, sizeof *handle);
}

void exports_free_all(sill_store *store)
{
    LIST_EACH (link, &store->exports) {
        free_export(CONTAINER_OF(link, sill_export, link));
    }
}

sill_export *export_new(sill_store *store)
{
    sill_export *made = heap_alloc(store->heap, sizeof *made);
    if (made != NULL) {
        *made = (sill_export){.store = store};
        list_init(&made->link);
        manifest_init(&made->manifest, &store->files);
        store_lock(store);
        list_move_last(&store->exports, &made->link);
        store_unlock(store);
    }
    return made;
}

struct manifest *export_manifest(sill_export *handle)
{
    return &handle->manifest;
}

sill_status sill_export_open(sill_store *store, int64_t id, uint64_t token, sill_export **handle,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(handle, error);
    *handle = NULL;
    REQUIRE_ARGUMENT(store, error);
    sill_export *made = export_new(store);
    if (made == NULL) {
        return error_no_memory(error);
    }
    pthread_mutex_lock(&store->history_mutex);
    const struct kept *kept = NULL;
    const sill_status status = kept_read(store, id, token, &kept, &made->manifest, error);
    made->token = status == SILL_OK ? kept->token : 0;
    pthread_mutex_unlock(&store->history_mutex);
    if (status != SILL_OK) {
        sill_export_close(made);
        return status;
    }
    *handle = made;
    return SILL_OK;
}

sill_bytes sill_export_manifest(const sill_export *handle)
{
    return handle != NULL ? buffer_bytes(&handle->manifest.bytes) : (sill_bytes){NULL, 0};
}

sill_status sill_export_file_at(const sill_export *handle, size_t index, sill_file_info *info,
                                sill_error *error)
{
    REQUIRE_ARGUMENT(handle, error);
    REQUIRE_ARGUMENT(info, error);
    if (index >= handle->manifest.files.count) {
        return SILL_NOT_FOUND;
    }
    const struct file_identity *file = &handle->manifest.files.files[index]->identity;
    sill_file_info result = {.size = file->size, .hash = file->hash};
    file_name_format(file, result.name);
    return options_write(info, &result, sizeof result, "sill_file_info", error);
}

void sill_export_close(sill_export *handle)
{
    if (handle != NULL) {
        sill_store *store = handle->store;
        store_lock(store);
        free_export(handle);
        store_unlock(store);
        file_set_reap(&store->files);
    }
}

static sill_status copy_checkpoint(const sill_export *handle, struct target *target,
                                   const char *directory, struct manifest *copy, sill_error *error)
{
    const sill_store *store = handle->store;
    TRY(target_check_apart(directory, store->directory, error));
    TRY(target_open(target, directory, handle->manifest.groups, error));
    TRY(manifest_adopt(copy, &target->files, directory, sill_export_manifest(handle), error));
    for (size_t i = 0; i < copy->files.count; i++) {
        const sill_status status =
            target_fetch(target, copy->files.files[i], store->directory, SILL_IMPORT_COPY, error);
        TRY(store_explain(store, handle->token, status, error));
    }
    return target_publish(target, handle->token, copy, error);
}

sill_status sill_store_export(sill_store *store, int64_t id, uint64_t token, const char *directory,
                              sill_transfer_stats *stats, sill_error *error)
{
    REQUIRE_ARGUMENT(directory, error);
    struct target target = {0};
    TRY(target_report(&target, stats, error));
    sill_export *handle = NULL;
    sill_status status = sill_export_open(store, id, token, &handle, error);
    if (status != SILL_OK) {
        return status;
    }
    struct manifest copy;
    target_init(&target, store->heap, &store->pool->work_heap, &store->pool->files);
    manifest_init(&copy, &target.files);
    status = copy_checkpoint(handle, &target, directory, &copy, error);
    manifest_free(&copy);
    target_close(&target, status == SILL_OK);
    sill_export_close(handle);
    return status == SILL_OK ? target_report(&target, stats, error) : status;
}
