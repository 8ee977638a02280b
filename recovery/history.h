/* A store's kept checkpoints, and the order of syncs and unlinks that keeps them whole.
 *
 *  H1  The catalog names a manifest only after it, its files and their names are durable.
 *  H2  A manifest or a file is unlinked only after a durable catalog has stopped naming it.
 *  H3  No run file is unlinked while it is in doubt which catalog a crash would leave, or while a
 *      kept manifest is unreadable. Those that die meanwhile are swept at the next opening.
 *
 * The caller serialises all calls. */
#ifndef RECOVERY_HISTORY_H
#define RECOVERY_HISTORY_H

#include "recovery/catalog.h"
#include "recovery/manifest.h"
#include "sill/checkpoint.h"

/* Beside a store's flags: see recovery/target.h. */
#define HISTORY_IS_TARGET 0x80000000U

struct history {
    struct file_set *files;
    struct catalog catalog;
    uint32_t flags; /* The store's. */
    int lock;
    uint64_t charged_bytes; /* Of its manifests. */

    bool swept;
    bool in_doubt; /* A crash may leave the catalog as it is here, or as a failed write had it. */
    bool sync_failed; /* Names made since the last restore may never reach the disk. */
};

static inline bool history_may_create(uint32_t flags)
{
    return (flags & (SILL_STORE_READ_ONLY | SILL_STORE_MUST_EXIST | SILL_STORE_AT_CHECKPOINT)) == 0;
}

static inline bool history_is_read_only(const struct history *history)
{
    return (history->flags & SILL_STORE_READ_ONLY) != 0;
}

void history_init(struct history *history, struct file_set *files, uint32_t flags);
/* Locks the directory and reads its catalog, or makes one. It unlinks nothing. Zeros in `groups`
 * are the defaults of sill_store_options. */
sill_status history_open(struct history *history, struct group_space groups, sill_error *error);
/* Just reads a store's catalog. Gives SILL_MISSING if there is no store. */
sill_status history_read_catalog(struct catalog *catalog, const char *directory, sill_error *error);
/* Once the store is known to be readable: unlinks what a crash left, and lets dead files go. */
sill_status history_sweep(struct history *history, sill_error *error);
/* Leaves the kept checkpoints' files on disk, and unlocks. */
void history_close(struct history *history);

/* Has the pool count the manifests that are kept now. */
void history_charge_manifests(struct history *history);

/* Keeps a finished manifest whose files are synced, and takes its list of them. */
sill_status history_add(struct history *history, struct kept kept, struct manifest *manifest,
                        sill_error *error);
sill_status history_commit(struct history *history, int64_t id, sill_error *error);
sill_status history_drop(struct history *history, const struct kept *kept, sill_error *error);
/* NULL only if none is kept. */
sill_status history_make_current(struct history *history, const struct kept *kept,
                                 sill_error *error);

/* Whether a kept checkpoint other than `except`, which may be NULL, needs the file. */
bool history_needs(const struct history *history, const struct run_file *file,
                   const struct kept *except);
sill_checkpoint_info history_describe(const struct history *history, const struct kept *kept);

/* For a reader without the lock: turns damage into SILL_GONE if it is only that the writer has
 * dropped the checkpoint `token`. */
sill_status history_explain(const char *directory, struct heap *heap, uint64_t token,
                            sill_status status, sill_error *error);

#endif
