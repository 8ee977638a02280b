#include "recovery/history.h"

#include <unistd.h>

#include "recovery/lock.h"

static bool is_read_only(const struct history *history)
{
    return (history->flags & SILL_STORE_READ_ONLY) != 0;
}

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

static sill_status write_catalog(struct history *history, sill_error *error)
{
    return catalog_write(&history->catalog, history->files->directory, &history->in_doubt, error);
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

struct search {
    const struct history *history;
    bool found;
};

static void note_orphan(void *context, const char *name)
{
    struct search *search = context;
    search->found |= is_orphan(search->history, name);
}

/* Without a catalog, either there is no store yet or it has lost that file. */
static sill_status explain_no_catalog(const struct history *history, sill_error *error)
{
    const char *directory = history->files->directory;
    struct search search = {history, false};
    struct path path;
    path_join(&path, directory, CATALOG_NAME);
    TRY(directory_list(directory, note_orphan, &search, error));
    if (search.found && access(path.text, F_OK) != 0) {
        return error_set(error, SILL_CORRUPT,
                         "%s: the file is missing, though the store's other files are there",
                         path.text);
    }
    return error_set(error, SILL_NOT_FOUND, "%s: there is no store in this directory", directory);
}

static sill_status create(struct history *history, uint32_t group_count, sill_error *error)
{
    /* The directory's own name first, so that a catalog implies it. A parent that cannot be listed
     * cannot be synced either, and was not ours to make. */
    struct path parent;
    path_join(&parent, history->files->directory, "..");
    if (access(parent.text, R_OK) == 0) {
        TRY(directory_sync(parent.text, error));
    }
    history->catalog.group_count = group_count > 0 ? group_count : 1;
    return write_catalog(history, error);
}

static sill_status read_or_create(struct history *history, uint32_t group_count, sill_error *error)
{
    const char *directory = history->files->directory;
    const bool may_create = history_may_create(history->flags);
    struct path path;
    if (!may_create && access(path_join(&path, directory, CATALOG_NAME), F_OK) != 0) {
        return explain_no_catalog(history, error); /* Before a lock file is left there. */
    }
    if (!is_read_only(history)) {
        TRY(lock_directory(directory, &history->lock, error));
    }
    sill_status status = catalog_read(&history->catalog, directory, error);
    if (status == SILL_NOT_FOUND) {
        status = explain_no_catalog(history, error);
    }
    return status == SILL_NOT_FOUND && may_create ? create(history, group_count, error) : status;
}

/* A damaged manifest costs only its own checkpoint: the error comes when that is restored. */
static sill_status read_file_lists(struct history *history, sill_error *error)
{

    for (size_t i = 0; i < history->catalog.count; i++) {
        struct kept *kept = &history->catalog.kept[i];
        struct manifest manifest;
        manifest_init(&manifest, history->files, history->catalog.group_count);
        const sill_status status =
            manifest_read(&manifest, history->files, kept->token, kept->manifest_checksum, error);
        kept->files = manifest.files;
        buffer_free(&manifest.bytes);
        kept->unread = status == SILL_CORRUPT;
        TRY(kept->unread ? SILL_OK : status);
    }
    return SILL_OK;
}

sill_status history_open(struct history *history, uint32_t group_count, sill_error *error)
{
    const sill_status status = read_or_create(history, group_count, error);
    if (status != SILL_OK) {
        return status;
    }
    if (group_count != 0 && group_count != history->catalog.group_count) {
        return error_set(error, SILL_INVALID, "%s: the store has %u groups, not %u",
                         history->files->directory, history->catalog.group_count, group_count);
    }
    return read_file_lists(history, error);
}

static void unlink_orphan(void *context, const char *name)
{
    const struct history *history = context;
    if (is_orphan(history, name) || strcmp(name, CATALOG_DRAFT_NAME) == 0) {
        struct path path;
        (void)unlink(path_join(&path, history->files->directory, name));
    }
}

sill_status history_sweep(struct history *history, sill_error *error)
{
    if (is_read_only(history)) {
        return SILL_OK;
    }
    /* The last writer may have died between renaming its catalog and syncing the name (H2). */
    TRY(directory_sync(history->files->directory, error));
    history->swept = true;
    history->files->keeps_files = must_keep_files(history); /* H3 */
    if (!history->files->keeps_files) {
        TRY(directory_list(history->files->directory, unlink_orphan, history, error));
    }
    return SILL_OK;
}

void history_close(struct history *history)
{
    file_set_reap(history->files);
    history->files->keeps_files = true;
    catalog_free(&history->catalog);
    file_close(history->lock);
    history->lock = -1;
}

static void unlink_manifest(const struct history *history, uint64_t token)
{
    struct path path;
    (void)unlink(manifest_path(history->files->directory, token, &path));
}

/* Writes the catalog without the checkpoints that are leaving, and only then lets them go (H2). */
static sill_status publish(struct history *history, uint64_t current_token, sill_error *error)
{
    struct catalog *catalog = &history->catalog;
    const uint64_t old_token = catalog->current_token;
    catalog->current_token = current_token;
    const sill_status status = write_catalog(history, error);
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
    const sill_status status =
        publish(history, kept->sequence > current ? kept->token : catalog->current_token, error);
    if (status != SILL_OK) {
        ARRAY_REMOVE(catalog->kept, catalog->count, index, 1);
    }
    return status;
}

sill_status history_add(struct history *history, struct kept kept, struct manifest *manifest,
                        sill_error *error)
{
    const char *directory = history->files->directory;
    TRY(manifest_write(manifest, directory, kept.token, &kept.manifest_checksum, error));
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
    return any ? publish(history, catalog->current_token, error) : SILL_OK;
}

sill_status history_make_current(struct history *history, const struct kept *kept,
                                 sill_error *error)
{
    const uint64_t token = kept != NULL ? kept->token : 0;
    if (is_read_only(history)) {
        history->catalog.current_token = token;
    } else if (token != history->catalog.current_token || history->in_doubt) {
        TRY(publish(history, token, error));
    }
    history->sync_failed = false;
    return SILL_OK;
}

static bool another_needs(const struct catalog *catalog, const struct kept *kept,
                          const struct run_file *file)
{
    size_t index = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        if (&catalog->kept[i] != kept && file_list_find(&catalog->kept[i].files, file, &index)) {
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
        if (!another_needs(&history->catalog, kept, file)) {
            info.exclusive_bytes += file->identity.size;
        }
    }
    return info;
}

bool history_has_lost(const char *directory, struct heap *heap, uint64_t token)
{
    struct catalog catalog = {.heap = heap};
    bool lost = catalog_read(&catalog, directory, NULL) == SILL_OK;
    for (size_t i = 0; i < catalog.count; i++) {
        lost &= catalog.kept[i].token != token;
    }
    catalog_free(&catalog);
    return lost;
}
