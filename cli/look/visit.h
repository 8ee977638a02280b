/* What the commands that look into stores, or move them, have in common. */
#ifndef CLI_VISIT_H
#define CLI_VISIT_H

#include "host.h"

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

/* One checkpoint of a store, open for reading. Starts from all zeros and ends with visit_end(). */
struct visit {
    sill_pool *pool;
    sill_store *store;
    bool has_checkpoint; /* A store may have none yet. */
    sill_checkpoint_info checkpoint;
    struct text metadata; /* Its first 64 KiB. */
    size_t metadata_size;
};

/* With `lasts`, the checkpoint stays readable even if the writer drops it. */
sill_status visit_begin(struct visit *visit, const char *directory, int64_t id, bool lasts,
                        sill_error *error);
void visit_end(struct visit *visit);

/* A `unit_ns` other than 0 overrules the host's. */
struct lens visit_lens(const struct visit *visit, sill_table *table, int64_t unit_ns);

/* As outcome_of() for a call on the store in `directory`, with advice on what to do instead. */
enum outcome visit_outcome_of(const char *directory, sill_status status, const sill_error *error);

/* False unless both exist. */
bool is_same_file(const char *path, const char *other_path);

#endif
