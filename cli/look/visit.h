/* What the commands that look into stores, or move them, have in common. */
#ifndef CLI_VISIT_H
#define CLI_VISIT_H

#include "common/command.h"

/* A writer may drop a checkpoint while it is being read. It has then made a newer one to try. */
enum {
    VISIT_ATTEMPTS_MAX = 20
};

/* Reads the option that names a checkpoint. Without it, `id` is SILL_CHECKPOINT_CURRENT. */
enum outcome visit_choose_checkpoint(const struct arguments *arguments, size_t option, int64_t *id);

/* A small pool that starts no thread, and maps no file, since one that is cut would be a signal. */
enum outcome visit_open_pool(sill_pool **pool);

/* Opens a store that exists, at that checkpoint. */
sill_status visit_open_store(sill_pool *pool, const char *directory, int64_t id, uint32_t flags,
                             sill_store **store, sill_error *error);

/* False unless both exist. */
bool is_same_file(const char *path, const char *other_path);

#endif
