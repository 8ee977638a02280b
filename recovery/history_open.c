/* Finding out what a directory is: a store, an unfinished or a damaged one, or the place for one.
 */
#include <errno.h>
#include <unistd.h>

#include "recovery/history.h"
#include "recovery/lock.h"

static void note_store_file(void *found, const char *name)
{
    uint64_t token = 0;
    struct file_identity identity;
    *(bool *)found |= manifest_token_of(name, &token) || file_name_parse(name, &identity);
}

/* SILL_NOT_FOUND only if it is known not to be there. */
static sill_status look_for_catalog(const char *directory, struct path *path, sill_error *error)
{
    if (access(path_join(path, directory, CATALOG_NAME), F_OK) == 0) {
        return SILL_OK;
    }
    return errno == ENOENT ? SILL_NOT_FOUND : error_system(error, errno, "find", path->text);
}

/* Without a catalog, either there is no store yet or it has lost that file. */
static sill_status explain_no_catalog(const char *directory, sill_error *error)
{
    bool found = false;
    struct path path;
    TRY(directory_find(directory, false, &path, error));
    TRY(directory_list(directory, note_store_file, &found, error));
    const sill_status status = found ? look_for_catalog(directory, &path, error) : SILL_OK;
    TRY(status);
    if (status == SILL_NOT_FOUND) {
        return error_set(error, SILL_CORRUPT,
                         "%s: the file is missing, though the store's other files are there",
                         path.text);
    }
    return error_set(error, SILL_MISSING, "%s: there is no store in this directory", directory);
}

static sill_status read_any_catalog(struct catalog *catalog, const char *directory,
                                    sill_error *error)
{
    const sill_status status = catalog_read(catalog, directory, error);
    return status == SILL_NOT_FOUND ? explain_no_catalog(directory, error) : status;
}

sill_status history_read_catalog(struct catalog *catalog, const char *directory, sill_error *error)
{
    const sill_status status = read_any_catalog(catalog, directory, error);
    if (status == SILL_OK && catalog->unfinished) {
        return error_set(error, SILL_INVALID,
                         "%s: an export, a restore or a load into this directory has not finished; "
                         "run it again, or remove the directory",
                         directory);
    }
    return status;
}

static sill_status create(struct history *history, struct group_space groups, sill_error *error)
{
    /* The directory's own name first, so that a catalog implies it. A parent that cannot be listed
     * cannot be synced either, and was not ours to make. */
    struct path parent;
    path_join(&parent, history->files->directory, "..");
    if (access(parent.text, R_OK) == 0 || errno != EACCES) {
        TRY(directory_sync(parent.text, error));
    }
    groups.count += groups.count == 0;
    groups.owned.end = groups_are_default(groups.owned) ? groups.count : groups.owned.end;
    TRY(groups_check(groups.owned, groups.count, error));
    history->catalog.groups = groups;
    history->catalog.unfinished = (history->flags & HISTORY_IS_TARGET) != 0;
    return catalog_write(&history->catalog, history->files->directory, false, &history->in_doubt,
                         error);
}

static sill_status read_or_create(struct history *history, struct group_space groups,
                                  sill_error *error)
{
    const char *directory = history->files->directory;
    struct catalog *catalog = &history->catalog;
    const bool may_create = history_may_create(history->flags);
    struct path path;
    const sill_status presence = may_create ? SILL_OK : look_for_catalog(directory, &path, error);
    TRY(presence);
    if (presence == SILL_NOT_FOUND) {
        return explain_no_catalog(directory, error); /* Before a lock file is left there. */
    }
    if (!history_is_read_only(history)) {
        TRY(lock_directory(directory, &history->lock, error));
    }
    const bool is_target = (history->flags & HISTORY_IS_TARGET) != 0;
    const sill_status status =
        (is_target ? read_any_catalog : history_read_catalog)(catalog, directory, error);
    const bool starts_over = status == SILL_OK && is_target && catalog->count == 0;
    return starts_over || (status == SILL_MISSING && may_create) ? create(history, groups, error)
                                                                 : status;
}

/* A damaged manifest costs only its own checkpoint: the error comes when that is restored. */
static sill_status read_file_lists(struct history *history, sill_error *error)
{
    struct file_set *files = history->files;
    for (size_t i = 0; i < history->catalog.count; i++) {
        struct kept *kept = &history->catalog.kept[i];
        struct manifest manifest;
        manifest_init(&manifest, files);
        const sill_status status =
            manifest_read(&manifest, files, files->directory, &history->catalog, kept, error);
        kept->files = manifest.files;
        kept->manifest_size = manifest.bytes.size;
        buffer_free(&manifest.bytes);
        kept->unread = status == SILL_CORRUPT;
        TRY(kept->unread ? SILL_OK : status);
    }
    history_charge_manifests(history);
    return SILL_OK;
}

sill_status history_open(struct history *history, struct group_space groups, sill_error *error)
{
    const sill_status status = read_or_create(history, groups, error);
    if (status != SILL_OK) {
        return status;
    }
    const char *directory = history->files->directory;
    const struct group_space has = history->catalog.groups;
    if (groups.count != 0 && groups.count != has.count) {
        return error_set(error, SILL_INVALID, "%s: the store has %u groups, not %u", directory,
                         has.count, groups.count);
    }
    if (!groups_are_default(groups.owned) && !groups_equal(groups.owned, has.owned)) {
        return error_set(error, SILL_INVALID, "%s: the store owns groups %u to %u, not %u to %u",
                         directory, has.owned.first, has.owned.end - 1, groups.owned.first,
                         groups.owned.end - 1);
    }
    return read_file_lists(history, error);
}
