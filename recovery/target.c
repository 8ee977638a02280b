#include "recovery/target.h"

#include "base/options.h"
#include "spill/file_copy.h"

void target_init(struct target *target, struct heap *heap, struct heap *work_heap,
                 struct file_cache *cache)
{
    target->directory.text[0] = '\0';
    target->stats = (sill_transfer_stats){0};
    file_set_init(&target->files, target->directory.text, heap, work_heap, cache);
    history_init(&target->history, &target->files, HISTORY_IS_TARGET | SILL_STORE_KEEP_FORKS);
}

sill_status target_check_apart(const char *directory, const char *source_directory,
                               sill_error *error)
{
    return paths_name_one_file(directory, source_directory)
               ? error_set(error, SILL_INVALID, "%s is both a source and the target", directory)
               : SILL_OK;
}

sill_status target_open(struct target *target, const char *directory, struct group_space groups,
                        sill_error *error)
{
    TRY(directory_find(directory, true, &target->directory, error));
    return history_open(&target->history, groups, error);
}

sill_status target_check_new(const struct target *target, uint64_t token, sill_error *error)
{
    const struct catalog *catalog = &target->history.catalog;
    if (catalog->count > 1 || (catalog->count == 1 && catalog->current_token != token)) {
        return error_set(error, SILL_INVALID,
                         "%s: there is a store here already; choose a new directory",
                         target->directory.text);
    }
    return SILL_OK;
}

/* SILL_NOT_FOUND if it is missing or wrong. */
static sill_status check_own_copy(struct run_file *file, bool hashes, sill_error *error)
{
    sill_error cause;
    sill_status status = run_file_check_size(file, &cause);
    if (status == SILL_OK && hashes) {
        status = run_file_check_hash(file, &cause);
        run_file_close(file); /* Another may take its name. */
    }
    if (status == SILL_CORRUPT) {
        return SILL_NOT_FOUND;
    }
    return status == SILL_OK ? SILL_OK : error_copy(error, &cause);
}

static bool is_linked(const struct run_file *file, const char *source_directory)
{
    struct path own;
    struct path source;
    return paths_name_one_file(run_file_path(file, &own),
                               run_file_path_in(file, source_directory, &source));
}

sill_status target_fetch(struct target *target, struct run_file *file, const char *source_directory,
                         uint32_t flags, sill_error *error)
{
    const bool may_link = (flags & SILL_IMPORT_COPY) == 0;
    const bool verifies = (flags & SILL_IMPORT_VERIFY) != 0;
    target->stats.files++;
    target->stats.bytes += file->identity.size;
    sill_status status = SILL_NOT_FOUND;
    if (may_link || !is_linked(file, source_directory)) {
        /* Nothing vouches for one that no checkpoint names. */
        status =
            check_own_copy(file, verifies || !history_needs(&target->history, file, NULL), error);
    }
    if (status == SILL_NOT_FOUND && may_link && !is_linked(file, source_directory)) {
        status = file_copy_link(file, source_directory, error);
        status = status == SILL_OK && verifies ? check_own_copy(file, true, error) : status;
    }
    if (status != SILL_NOT_FOUND) {
        return status;
    }
    target->stats.copied_files++;
    target->stats.copied_bytes += file->identity.size;
    return file_copy(file, source_directory, error);
}

sill_status target_publish(struct target *target, uint64_t token, struct manifest *manifest,
                           sill_error *error)
{
    struct history *history = &target->history;
    target->stats.checkpoint_id = manifest->id;
    const struct kept *kept = catalog_find(&history->catalog, manifest->id, token);
    if (kept == NULL) {
        const uint64_t sequence = catalog_last_sequence(&history->catalog) + 1;
        return history_add(history,
                           (struct kept){.id = manifest->id, .token = token, .sequence = sequence},
                           manifest, error);
    }
    if (kept->unread) {
        TRY(manifest_write(manifest, target->directory.text, token, error));
    }
    /* For files that were mended, and for a catalog that the last try did not live to sync. */
    TRY(directory_sync(target->directory.text, error));
    return history_make_current(history, kept, error);
}

sill_status target_report(const struct target *target, sill_transfer_stats *stats,
                          sill_error *error)
{
    return stats != NULL ? options_write(stats, &target->stats, sizeof target->stats,
                                         "sill_transfer_stats", error)
                         : SILL_OK;
}

void target_close(struct target *target, bool sweeps)
{
    file_set_reap(&target->files);
    if (sweeps) {
        (void)history_sweep(&target->history, NULL); /* What stays goes at the next opening. */
    }
    history_close(&target->history);
    file_set_destroy(&target->files);
}
