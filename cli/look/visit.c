#include "visit.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "folder.h"

enum {
    METADATA_KEPT_MAX = 64 * 1024,
    HELD_FILES_MAX = 16384,
    OTHER_FILES_MAX = 16
};

enum outcome visit_choose_checkpoint(const struct arguments *arguments, size_t option, int64_t *id)
{
    *id = SILL_CHECKPOINT_CURRENT;
    const char *chosen = arguments->values[option];
    if (chosen != NULL && !id_parse(slice_of(chosen), id)) {
        return FAIL_VALUE(arguments, option, "the number of a checkpoint");
    }
    return SUCCESS;
}

static sill_status open_pool(uint32_t open_files_max, sill_pool **pool, sill_error *error)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    options.memory_bytes = 16 * SILL_MEMORY_BYTES_MIN;
    options.mapped_bytes_max = 1;
    options.open_files_max = open_files_max;
    return sill_pool_open(&options, pool, error);
}

enum outcome visit_open_pool(sill_pool **pool)
{
    sill_error error = {0};
    return outcome_of(open_pool(0, pool, &error), &error);
}

sill_status visit_open_store(sill_pool *pool, const char *directory, int64_t id, uint32_t flags,
                             sill_store **store, sill_error *error)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = flags | SILL_STORE_MUST_EXIST;
    if (id != SILL_CHECKPOINT_CURRENT) {
        options.flags |= SILL_STORE_AT_CHECKPOINT;
        options.checkpoint_id = id;
    }
    return sill_store_open(pool, directory, &options, store, error);
}

/* Returns how many files the pool may keep open, or 0 for its default. */
static uint32_t allow_more_open_files(void)
{
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < HELD_FILES_MAX ? limit.rlim_max : HELD_FILES_MAX;
    const bool is_set = limit.rlim_cur > OTHER_FILES_MAX && setrlimit(RLIMIT_NOFILE, &limit) == 0;
    return is_set ? (uint32_t)limit.rlim_cur - OTHER_FILES_MAX : 0;
}

static sill_status read_checkpoint(struct visit *visit, int64_t id, sill_error *error)
{
    sill_buffer metadata = {0};
    visit->checkpoint = (sill_checkpoint_info)SILL_CHECKPOINT_INFO_INIT;
    const sill_status status =
        sill_store_find_checkpoint(visit->store, id, 0, &visit->checkpoint, &metadata, error);
    visit->has_checkpoint = status == SILL_OK;
    visit->metadata_size = metadata.size;
    text_add(&visit->metadata,
             (struct slice){metadata.data,
                            metadata.size < METADATA_KEPT_MAX ? metadata.size : METADATA_KEPT_MAX});
    sill_buffer_free(&metadata);
    return status == SILL_NOT_FOUND ? SILL_OK : status;
}

sill_status visit_begin(struct visit *visit, const char *directory, int64_t id, bool lasts,
                        sill_error *error)
{
    const uint32_t flags = SILL_STORE_READ_ONLY | (lasts ? SILL_STORE_HOLD_FILES : 0);
    sill_status status = open_pool(allow_more_open_files(), &visit->pool, error);
    if (status == SILL_OK) {
        status = visit_open_store(visit->pool, directory, id, flags, &visit->store, error);
    }
    return status == SILL_OK ? read_checkpoint(visit, id, error) : status;
}

void visit_end(struct visit *visit)
{
    text_free(&visit->metadata);
    sill_store_close(visit->store);
    sill_pool_close(visit->pool);
    *visit = (struct visit){0};
}

struct lens visit_lens(const struct visit *visit, sill_table *table, int64_t unit_ns)
{
    struct lens lens = host_lens_for(table, text_slice(&visit->metadata));
    lens.unit_ns = unit_ns > 0 ? unit_ns : lens.unit_ns;
    return lens;
}

enum outcome visit_outcome_of(const char *directory, sill_status status, const sill_error *error)
{
    const enum outcome outcome = outcome_of(status, error);
    if (status == SILL_MISSING) {
        folder_report_advice(directory);
    }
    return outcome;
}

bool is_same_file(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
