#include "visit.h"

#include <sys/stat.h>

#include "common/units.h"

enum outcome visit_choose_checkpoint(const struct arguments *arguments, size_t option, int64_t *id)
{
    *id = SILL_CHECKPOINT_CURRENT;
    const char *chosen = arguments->values[option];
    if (chosen != NULL && !id_parse(slice_of(chosen), id)) {
        return FAIL_VALUE(arguments, option, "the number of a checkpoint");
    }
    return SUCCESS;
}

enum outcome visit_open_pool(sill_pool **pool)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    options.memory_bytes = 16 * SILL_MEMORY_BYTES_MIN;
    options.mapped_bytes_max = 1;
    sill_error error = {0};
    return outcome_of(sill_pool_open(&options, pool, &error), &error);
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

bool is_same_file(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
