#include "recovery/history.h"

#include <unistd.h>

#include "recovery/lock.h"
#include "recovery/reserve.h"
#include "spill/file_copy.h"

void history_init(struct history *history, struct file_set *files, uint32_t flags)
{
    *history = (struct history){
        .files = files, .catalog = {.heap = files->heap}, .flags = flags, .lock = -1};
    files->keeps_files = true;
}

static bool must_keep_files(const struct history *history)
{
    bool must = !history->swept || history->in_doubt;
    for (size_t i = 0; i < history->catalog.count; i++) {
        must |= history->catalog.kept[i].unread;
    }
    return must;
}

void history_charge_manifests(struct history *history)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < history->catalog.count; i++) {
        bytes += history->catalog.kept[i].manifest_size;
    }
    file_set_charge(history->files, &history->charged_bytes, bytes);
}

static bool is_orphan(const struct history *history, const char *name)
{
    uint64_t token = 0;
    if (!manifest_token_of(name, &token)) {
        return file_set_is_orphan(history->files, name);
    }
    for (size_t i = 0; i < history->catalog.count; i++) {
        if (history->catalog.kept[i].token == token) {
            return false;
        }
    }
    return true;
}

static void unlink_orphan(void *context, const char *name)
{
    const struct history *history = context;
    if (is_orphan(history, name) || strcmp(name, CATALOG_DRAFT_NAME) == 0 ||
        strcmp(name, FILE_COPY_DRAFT_NAME) == 0) {
        struct path path;
        (void)unlink(path_join(&path, history->files->directory, name));
    }
}

sill_status history_sweep(struct history *history, sill_error *error)
{
    if (history_is_read_only(history)) {
        return SILL_OK;
    }
    /* The last writer may have died between renaming its catalog and syncing the name (H2). */
    TRY(directory_sync(history->files->directory, error));
    history->swept = true;
    history->files->keeps_files = must_keep_files(history); /* H3 */
    if (!history->files->keeps_files) {
        TRY(directory_list(history->files->directory, unlink_orphan, history, error));
    }
    catalog_fill_reserve(&history->catalog, history->files->directory);
    return SILL_OK;
}

void history_close(struct history *history)
{
    file_set_reap(history->files);
    history->files->keeps_files = true;
    catalog_free(&history->catalog);
    history_charge_manifests(history);
    lock_release(history->lock);
    history->lock = -1;
}

static void unlink_manifest(const struct history *history, uint64_t token)
{
    struct path path;
    (void)unlink(manifest_path(history->files->directory, token, &path));
}

/* Writes the catalog without the checkpoints that are leaving, and only then lets them go (H2). */
static sill_status publish(struct history *history, uint64_t current_token, bool must_fit,
                           sill_error *error)
{
    struct catalog *catalog = &history->catalog;
    const uint64_t old_token = catalog->current_token;
    catalog->current_token = current_token;
    const sill_status status =
        catalog_write(catalog, history->files->directory, must_fit, &history->in_doubt, error);
    if (status != SILL_OK) {
        catalog->current_token = old_token;
    }
    size_t count = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        struct kept *kept = &catalog->kept[i];
        if (kept->leaving && status == SILL_OK) {
            unlink_manifest(history, kept->token);
            file_list_release(&kept->files);
        } else {
            kept->leaving = false;
            catalog->kept[count++] = *kept;
        }
    }
    catalog->count = count;
    history->files->keeps_files = must_keep_files(history); /* H3 */
    if (status == SILL_OK) {
        history_charge_manifests(history);
        catalog_fill_reserve(catalog, history->files->directory);
    }
    return status;
}

static uint64_t current_sequence(const struct catalog *catalog)
{
    const struct kept *current = catalog_find(catalog, SILL_CHECKPOINT_CURRENT, 0);
    return current != NULL ? current->sequence : 0;
}

static sill_status publish_new(struct history *history, const struct kept *kept, sill_error *error)
{
    struct catalog *catalog = &history->catalog;
    if (!ARRAY_RESERVE(catalog->heap, catalog->kept, catalog->capacity, catalog->count + 1)) {
        return error_no_memory(error);
    }
    /* Those that began after the current one belong to a future that a restore gave up. */
    const uint64_t current = current_sequence(catalog);
    for (size_t i = 0; i < catalog->count && (history->flags & SILL_STORE_KEEP_FORKS) == 0; i++) {
        catalog->kept[i].leaving = catalog->kept[i].sequence > current;
    }
    size_t index = 0;
    PARTITION_POINT(index, catalog->count, catalog->kept[index].sequence < kept->sequence);
    ARRAY_INSERT(catalog->kept, catalog->count, index, *kept);
    const sill_status status = publish(
        history, kept->sequence > current ? kept->token : catalog->current_token, false, error);
    if (status != SILL_OK) {
        ARRAY_REMOVE(catalog->kept, catalog->count, index, 1);
    }
    return status;
}

static sill_status add(struct history *history, struct kept kept, struct manifest *manifest,
                       sill_error *error)
{
    const char *directory = history->files->directory;
    kept.manifest_checksum = manifest_checksum(manifest);
    kept.manifest_size = manifest->bytes.size;
    TRY(manifest_write(manifest, directory, kept.token, error));
    sill_status status = directory_sync(directory, error); /* H1 */
    history->sync_failed |= status != SILL_OK;
    if (status == SILL_OK) {
        kept.files = manifest->files;
        status = publish_new(history, &kept, error);
    }
    if (status == SILL_OK) {
        manifest->files = (struct file_list){.heap = kept.files.heap};
    } else if (!history->in_doubt) {
        unlink_manifest(history, kept.token);
    }
    return status;
}

static bool lets_go_of_files(const struct history *history, const struct manifest *manifest)
{
    const struct kept *current = catalog_find(&history->catalog, SILL_CHECKPOINT_CURRENT, 0);
    size_t index = 0;
    for (size_t i = 0; current != NULL && i < current->files.count; i++) {
        if (!file_list_find(&manifest->files, current->files.files[i], &index)) {
            return true;
        }
    }
    return false;
}

sill_status history_add(struct history *history, struct kept kept, struct manifest *manifest,
                        sill_error *error)
{
    sill_status status = add(history, kept, manifest, error);
    if (status == SILL_FULL && !history->in_doubt && !history->sync_failed &&
        lets_go_of_files(history, manifest)) {
        reserve_release(history->files->directory);
        history->catalog.reserve_size = 0;
        status = add(history, kept, manifest, error);
        catalog_fill_reserve(&history->catalog, history->files->directory);
    }
    return status;
}

sill_status history_commit(struct history *history, int64_t id, sill_error *error)
{
    struct catalog *catalog = &history->catalog;
    const uint64_t current = current_sequence(catalog);
    int64_t oldest_id = -1;
    for (size_t i = 0; i < catalog->count; i++) {
        const struct kept *kept = &catalog->kept[i];
        if (kept->id <= id && kept->sequence <= current) {
            oldest_id = kept->id;
        }
    }
    bool any = false;
    for (size_t i = 0; i < catalog->count; i++) {
        struct kept *kept = &catalog->kept[i];
        kept->leaving = kept->id < oldest_id && kept->sequence != current;
        any |= kept->leaving;
    }
    return any ? publish(history, catalog->current_token, true, error) : SILL_OK;
}

sill_status history_drop(struct history *history, const struct kept *kept, sill_error *error)
{
    struct catalog *catalog = &history->catalog;
    if (kept->token == catalog->current_token && catalog->count > 1) {
        return error_set(error, SILL_INVALID,
                         "%s: the current checkpoint cannot be dropped while others are kept",
                         history->files->directory);
    }
    catalog->kept[kept - catalog->kept].leaving = true;
    return publish(history, catalog->count > 1 ? catalog->current_token : 0, true, error);
}

sill_status history_make_current(struct history *history, const struct kept *kept,
                                 sill_error *error)
{
    const uint64_t token = kept != NULL ? kept->token : 0;
    if (history_is_read_only(history)) {
        history->catalog.current_token = token;
    } else if (token != history->catalog.current_token || history->in_doubt) {
        TRY(publish(history, token, true, error));
    }
    history->sync_failed = false;
    return SILL_OK;
}

bool history_needs(const struct history *history, const struct run_file *file,
                   const struct kept *except)
{
    const struct catalog *catalog = &history->catalog;
    size_t index = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        if (&catalog->kept[i] != except && file_list_find(&catalog->kept[i].files, file, &index)) {
            return true;
        }
    }
    return false;
}

sill_checkpoint_info history_describe(const struct history *history, const struct kept *kept)
{
    sill_checkpoint_info info = {.is_current = kept->token == history->catalog.current_token,
                                 .id = kept->id,
                                 .token = kept->token,
                                 .files = kept->files.count};
    for (size_t i = 0; i < kept->files.count; i++) {
        const struct run_file *file = kept->files.files[i];
        info.disk_bytes += file->identity.size;
        if (!history_needs(history, file, kept)) {
            info.exclusive_bytes += file->identity.size;
        }
    }
    return info;
}

static bool has_lost(const char *directory, struct heap *heap, uint64_t token)
{
    struct catalog catalog = {.heap = heap};
    bool lost = catalog_read(&catalog, directory, NULL) == SILL_OK;
    for (size_t i = 0; i < catalog.count; i++) {
        lost &= catalog.kept[i].token != token;
    }
    catalog_free(&catalog);
    return lost;
}

sill_status history_explain(const char *directory, struct heap *heap, uint64_t token,
                            sill_status status, sill_error *error)
{
    if (status == SILL_CORRUPT && token != 0 && has_lost(directory, heap, token)) {
        return error_set(error, SILL_GONE,
                         "%s: the writer has dropped the checkpoint that was being read; open the "
                         "store again",
                         directory);
    }
    return status;
}
