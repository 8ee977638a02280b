/* Verifying a directory, checkpoint by checkpoint, without opening it as a store.
 *
 * A writer unlinks nothing that its catalog names. So what is missing is damage if, and only if,
 * the catalog still names its checkpoint afterwards. */
#include <stdio.h>
#include <stdlib.h>

#include "recovery/audit.h"
#include "recovery/history.h"
#include "store/pool.h"
#include "store/schema.h"

enum {
    ATTEMPTS_MAX = 32
};

static sill_status check_bucket(struct audit *audit, struct manifest *manifest,
                                const struct schema *schema, sill_error *error)
{
    struct manifest_bucket bucket;
    TRY(manifest_get_bucket(manifest, &bucket, error));
    const struct run_format format = schema_run_format(schema, bucket.number);
    sill_status status = SILL_OK;
    for (size_t i = 0; i < bucket.run_count && status == SILL_OK; i++) {
        struct run *run = run_new(audit->files.heap, &format);
        status = run != NULL ? manifest_get_run(manifest, run, error) : error_no_memory(error);
        status = status == SILL_OK ? audit_run(audit, run, error) : status;
        run_free(run);
    }
    return status;
}

static sill_status check_table(struct audit *audit, struct manifest *manifest, sill_error *error)
{
    struct manifest_table table;
    TRY(manifest_get_table(manifest, &table, error));
    struct schema *schema = schema_new(audit->files.heap, NULL, &table);
    sill_status status = schema != NULL ? SILL_OK : error_no_memory(error);
    for (size_t i = 0; i < table.bucket_count && status == SILL_OK; i++) {
        status = check_bucket(audit, manifest, schema, error);
    }
    schema_release(schema);
    return status;
}

/* Damage that it returns is the manifest's own. */
static sill_status check_contents(struct audit *audit, struct manifest *manifest, sill_error *error)
{
    for (size_t i = 0; i < manifest->files.count; i++) {
        TRY(audit_file(audit, manifest->files.files[i], error));
    }
    for (size_t i = 0; i < manifest->table_count; i++) {
        TRY(check_table(audit, manifest, error));
    }
    return SILL_OK;
}

static sill_status read_unlisted(struct manifest *manifest, struct file_set *files,
                                 const char *path, sill_error *error)
{
    struct buffer bytes = buffer_on(files->work_heap);
    sill_status status = file_read_whole(path, &bytes, error);
    if (status == SILL_OK) {
        status = manifest_adopt(manifest, files, files->directory, buffer_bytes(&bytes), error);
        (void)snprintf(manifest->path.text, sizeof manifest->path.text, "%s", path);
    }
    buffer_free(&bytes);
    return status == SILL_CORRUPT || status == SILL_NOT_FOUND
               ? error_damaged(error, path, "the file is not a whole manifest")
               : status;
}

/* Fills the audit's checkpoint. Without a `catalog`, `kept` has only a token. */
static sill_status check_manifest(struct audit *audit, const struct catalog *catalog,
                                  const struct kept *kept, sill_error *error)
{
    struct file_set *files = &audit->files;
    struct path path;
    manifest_path(files->directory, kept->token, &path);
    sill_checkpoint_health *health = &audit->checkpoint.health;
    *health = (sill_checkpoint_health){.id = kept->id,
                                       .token = kept->token,
                                       .is_current = catalog != NULL &&
                                                     catalog->current_token == kept->token};
    (void)snprintf(health->manifest, sizeof health->manifest, "%s", strrchr(path.text, '/') + 1);

    struct manifest manifest;
    manifest_init(&manifest, files);
    sill_error cause;
    sill_status status =
        catalog != NULL ? manifest_read(&manifest, files, files->directory, catalog, kept, &cause)
                        : read_unlisted(&manifest, files, path.text, &cause);
    if (status == SILL_OK) {
        health->id = manifest.id;
        status = check_contents(audit, &manifest, &cause);
    }
    manifest_free(&manifest);
    if (status == SILL_OK) {
        return SILL_OK;
    }
    TRY(verdict_add_damage(audit->verdict, path.text, &cause, error));
    return bits_add(&audit->checkpoint.spoiled_by, verdict_damage_count(audit->verdict) - 1, error);
}

/* Gives SILL_GONE, and leaves no trace in the verdict, if a writer has dropped it. */
static sill_status check_checkpoint(struct audit *audit, const struct catalog *catalog,
                                    const struct kept *kept, sill_error *error)
{
    const size_t damage_count = verdict_damage_count(audit->verdict);
    audit->checkpoint = (struct judged_checkpoint){0};
    sill_status status = check_manifest(audit, catalog, kept, error);
    if (status == SILL_OK && audit->checkpoint.spoiled_by.size > 0 &&
        history_explain(audit->files.directory, audit->files.heap, kept->token, SILL_CORRUPT,
                        error) == SILL_GONE) {
        audit_forget_damage(audit, damage_count);
        status = SILL_GONE;
    }
    if (status != SILL_OK) {
        sill_buffer_free(&audit->checkpoint.spoiled_by);
        return status;
    }
    return verdict_add_checkpoint(audit->verdict, &audit->checkpoint, error);
}

static sill_status check_kept(struct audit *audit, const struct catalog *catalog, sill_error *error)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const struct kept *kept = &catalog->kept[i];
        const sill_status status = check_checkpoint(audit, catalog, kept, error);
        TRY(status == SILL_GONE && kept->token != catalog->current_token ? SILL_OK : status);
    }
    return SILL_OK;
}

struct search {
    struct audit *audit;
    sill_status status;
    sill_error *error;
};

static void check_if_manifest(void *context, const char *name)
{
    struct search *search = context;
    struct kept kept = {.id = -1};
    if (search->status == SILL_OK && manifest_token_of(name, &kept.token)) {
        search->status = check_checkpoint(search->audit, NULL, &kept, search->error);
    }
}

static sill_status check_unlisted(struct audit *audit, const sill_error *cause, sill_error *error)
{
    const char *directory = audit->files.directory;
    struct path path;
    const sill_status status =
        verdict_add_damage(audit->verdict, path_join(&path, directory, CATALOG_NAME), cause, error);
    if (status != SILL_OK) {
        return status;
    }
    struct search search = {audit, SILL_OK, error};
    TRY(directory_list(directory, check_if_manifest, &search, error));
    verdict_sort_by_id(audit->verdict);
    return search.status;
}

/* Each attempt has only the files to read that are new since the last. */
static sill_status attempt(struct audit *audit, sill_error *error)
{
    audit_forget_damage(audit, 0);
    verdict_forget_checkpoints(audit->verdict);
    struct catalog catalog = {.heap = audit->files.heap};
    sill_error cause;
    const bool readable = history_read_catalog(&catalog, audit->files.directory, &cause) == SILL_OK;
    audit->verdict->stats.has_catalog = readable;
    const sill_status status =
        readable ? check_kept(audit, &catalog, error) : check_unlisted(audit, &cause, error);
    catalog_free(&catalog);
    return status;
}

static sill_status judge(sill_pool *pool, const char *directory, sill_verdict *verdict,
                         sill_error *error)
{
    struct audit audit;
    audit_init(&audit, directory, &pool->heap, &pool->work_heap, &pool->files, verdict);
    sill_status status = SILL_GONE;
    for (int i = 0; i < ATTEMPTS_MAX && status == SILL_GONE; i++) {
        status = attempt(&audit, error);
    }
    audit_free(&audit);
    return status;
}

/* A file that the disk cannot read now may be sound, so alone it does not make a store corrupt. */
static const sill_error *gravest_cause(const sill_verdict *verdict)
{
    const sill_damage *damages = verdict->damages.data;
    for (size_t i = 0; i < verdict_damage_count(verdict); i++) {
        if (damages[i].cause.status == SILL_CORRUPT) {
            return &damages[i].cause;
        }
    }
    return &damages[0].cause;
}

sill_status sill_verify(sill_pool *pool, const char *directory, sill_verdict **verdict,
                        sill_error *error)
{
    if (verdict != NULL) {
        *verdict = NULL;
    }
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(directory, error);
    struct path path;
    TRY(directory_find(directory, false, &path, error));
    sill_verdict *made = calloc(1, sizeof *made);
    sill_status status =
        made != NULL ? judge(pool, path.text, made, error) : error_no_memory(error);
    if (status == SILL_OK && verdict != NULL) {
        *verdict = made;
    }
    if (status == SILL_OK && verdict_damage_count(made) > 0) {
        status = error_copy(error, gravest_cause(made));
    }
    if (verdict == NULL || *verdict == NULL) {
        sill_verdict_close(made);
    }
    return status;
}
