/* Making a store from the checkpoints of others. All that can be refused is refused before the
 * target directory is touched. */
#include <stdlib.h>

#include "base/options.h"
#include "recovery/rescale.h"
#include "recovery/target.h"
#include "store/pool.h"

struct import {
    sill_import_options options;
    struct target target;
    struct rescale_source *sources;
    size_t source_count;
    struct manifest result;
};

static sill_status read_kept_manifest(struct rescale_source *source, struct file_set *files,
                                      const sill_source *given, sill_error *error)
{
    struct catalog catalog = {.heap = files->heap};
    const struct kept *kept = NULL;
    sill_status status = history_read_catalog(&catalog, given->directory, error);
    if (status == SILL_OK) {
        status = catalog_choose(&catalog, given->directory, given->checkpoint_id, given->token,
                                &kept, error);
    }
    if (status == SILL_OK) {
        source->token = kept->token;
        status = manifest_read(&source->manifest, files, given->directory, &catalog, kept, error);
    }
    catalog_free(&catalog);
    return history_explain(given->directory, files->heap, source->token, status, error);
}

static sill_status read_source(struct rescale_source *source, struct file_set *files,
                               const void *from, sill_error *error)
{
    sill_source given;
    TRY(options_read(&given, sizeof given, from, "sill_source", error));
    TRY(options_check_reserved(given.reserved, "sill_source", error));
    REQUIRE_ARGUMENT(given.directory, error);
    TRY(directory_check_length(given.directory, error));
    TRY(CHECK_BYTES(given.manifest, "a manifest", SIZE_MAX, error));
    source->directory = given.directory;
    const sill_status status =
        given.manifest.size > 0
            ? manifest_adopt(&source->manifest, files, given.directory, given.manifest, error)
            : read_kept_manifest(source, files, &given, error);
    if (status != SILL_OK) {
        return status;
    }
    const struct group_space *space = &source->manifest.groups;
    source->groups = space->owned;
    if (!groups_are_default(given.groups)) {
        TRY(groups_check(given.groups, space->count, error));
        source->groups = groups_common(space->owned, given.groups);
    }
    return SILL_OK;
}

static sill_status choose_groups(struct import *import, sill_error *error)
{
    const struct rescale_source *first = &import->sources[0];
    struct group_space space = {first->manifest.groups.count, {UINT32_MAX, 0}};
    for (size_t i = 0; i < import->source_count; i++) {
        const struct rescale_source *source = &import->sources[i];
        if (source->manifest.groups.count != space.count) {
            return error_set(error, SILL_INVALID, "%s has %u groups, but %s has %u",
                             first->directory, space.count, source->directory,
                             source->manifest.groups.count);
        }
        if (!groups_are_empty(source->groups)) {
            space.owned.first = (uint32_t)size_min(space.owned.first, source->groups.first);
            space.owned.end = (uint32_t)size_max(space.owned.end, source->groups.end);
        }
    }
    if (!groups_are_default(import->options.groups)) {
        space.owned = import->options.groups;
    } else if (groups_are_empty(space.owned)) {
        return error_set(error, SILL_INVALID, "no source owns the groups that are asked of it");
    }
    import->result.groups = space;
    return groups_check(space.owned, space.count, error);
}

static int by_first_group(const void *a, const void *b)
{
    return COMPARE(((const struct rescale_source *)a)->groups.first,
                   ((const struct rescale_source *)b)->groups.first);
}

static sill_status check_gap(const struct import *import, sill_groups gap, sill_error *error)
{
    if (groups_are_empty(gap) || (import->options.flags & SILL_IMPORT_ALLOW_GAPS) != 0) {
        return SILL_OK;
    }
    return error_set(error, SILL_INVALID, "no source has groups %u to %u", gap.first, gap.end - 1);
}

/* Clips the sources to the new store's groups, each of which must then have one. */
static sill_status clip_sources(struct import *import, sill_error *error)
{
    const sill_groups owned = import->result.groups.owned;
    qsort(import->sources, import->source_count, sizeof *import->sources, by_first_group);
    uint32_t covered = owned.first;
    const char *last_directory = NULL;
    for (size_t i = 0; i < import->source_count; i++) {
        struct rescale_source *source = &import->sources[i];
        import->result.id =
            (int64_t)size_max((size_t)import->result.id, (size_t)source->manifest.id);
        source->groups = groups_common(source->groups, owned);
        if (groups_are_empty(source->groups)) {
            continue;
        }
        if (source->groups.first < covered) {
            return error_set(error, SILL_INVALID,
                             "the sources overlap: %s and %s both own group %u", last_directory,
                             source->directory, source->groups.first);
        }
        TRY(check_gap(import, (sill_groups){covered, source->groups.first}, error));
        covered = source->groups.end;
        last_directory = source->directory;
    }
    return check_gap(import, (sill_groups){covered, owned.end}, error);
}

/* From the first source that has it whole. */
static sill_status fetch(struct import *import, struct run_file *file, sill_error *error)
{
    sill_status status = SILL_CORRUPT;
    for (size_t i = 0; i < import->source_count && (status == SILL_CORRUPT || status == SILL_GONE);
         i++) {
        const struct rescale_source *source = &import->sources[i];
        size_t index = 0;
        if (file_list_find(&source->manifest.files, file, &index)) {
            status = target_fetch(&import->target, file, source->directory, import->options.flags,
                                  error);
            status =
                history_explain(source->directory, file->set->heap, source->token, status, error);
        }
    }
    return status;
}

static sill_status fill_target(struct import *import, const char *directory, sill_error *error)
{
    struct manifest *result = &import->result;
    /* The same sources give the same token, so a call that did finish can be repeated too. */
    const uint64_t token = manifest_checksum(result) | 1;
    TRY(target_open(&import->target, directory, result->groups, error));
    TRY(target_check_new(&import->target, token, error));
    for (size_t i = 0; i < result->files.count; i++) {
        TRY(fetch(import, result->files.files[i], error));
    }
    return target_publish(&import->target, token, result, error);
}

static sill_status run_import(struct import *import, const char *directory,
                              const sill_source *sources, sill_error *error)
{
    for (size_t i = 0; i < import->source_count; i++) {
        const void *given = (const uint8_t *)sources + i * sources->struct_size;
        const sill_status status =
            read_source(&import->sources[i], &import->target.files, given, error);
        if (status != SILL_OK) {
            return status;
        }
        TRY(target_check_apart(directory, import->sources[i].directory, error));
    }
    TRY(choose_groups(import, error));
    TRY(clip_sources(import, error));
    TRY(rescale(import->sources, import->source_count, &import->result, error));
    return fill_target(import, directory, error);
}

sill_status sill_import(sill_pool *pool, const char *directory, const sill_source *sources,
                        size_t source_count, const sill_import_options *options,
                        sill_transfer_stats *stats, sill_error *error)
{
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(directory, error);
    REQUIRE_ARGUMENT(sources, error);
    struct import import = {.source_count = source_count};
    TRY(options_read(&import.options, sizeof import.options, options, "sill_import_options",
                     error));
    TRY(options_check_flags(import.options.flags,
                            SILL_IMPORT_COPY | SILL_IMPORT_ALLOW_GAPS | SILL_IMPORT_VERIFY,
                            "sill_import_options", error));
    TRY(target_report(&import.target, stats, error));
    if (source_count == 0) {
        return error_set(error, SILL_INVALID, "there is no source to import");
    }
    if (source_count > SILL_GROUPS_MAX) {
        return error_set(error, SILL_LIMIT,
                         "%zu sources are past the limit of %u (SILL_GROUPS_MAX)", source_count,
                         SILL_GROUPS_MAX);
    }
    import.sources = heap_alloc(&pool->heap, source_count * sizeof *import.sources);
    if (import.sources == NULL) {
        return error_no_memory(error);
    }
    target_init(&import.target, &pool->heap, &pool->work_heap, &pool->files);
    manifest_init(&import.result, &import.target.files);
    for (size_t i = 0; i < source_count; i++) {
        import.sources[i] = (struct rescale_source){0};
        manifest_init(&import.sources[i].manifest, &import.target.files);
    }
    const sill_status status = run_import(&import, directory, sources, error);
    for (size_t i = 0; i < source_count; i++) {
        manifest_free(&import.sources[i].manifest);
    }
    ARRAY_FREE(&pool->heap, import.sources, source_count);
    manifest_free(&import.result);
    target_close(&import.target, status == SILL_OK);
    return status == SILL_OK ? target_report(&import.target, stats, error) : status;
}
