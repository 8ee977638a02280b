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

struct history {
    struct file_set *files;
    struct catalog catalog;
    uint32_t flags; /* The store's. */
    int lock;

    bool swept;
    bool in_doubt; /* A crash may leave the catalog as it is here, or as a failed write had it. */
    bool sync_failed; /* Names made since the last restore may never reach the disk. */
};

static inline bool history_may_create(uint32_t flags)
{
    return (flags & (SILL_STORE_READ_ONLY | SILL_STORE_MUST_EXIST | SILL_STORE_AT_CHECKPOINT)) == 0;
}

void history_init(struct history *history, struct file_set *files, uint32_t flags);
/* Locks the directory and reads its catalog, or makes one. It unlinks nothing. */
sill_status history_open(struct history *history, uint32_t group_count, sill_error *error);
/* Once the store is known to be readable: unlinks what a crash left, and lets dead files go. */
sill_status history_sweep(struct history *history, sill_error *error);
/* Leaves the kept checkpoints' files on disk, and unlocks. */
void history_close(struct history *history);

/* Keeps a checkpoint whose files are synced, and takes the manifest's list of them. */
sill_status history_add(struct history *history, struct kept kept, struct manifest *manifest,
                        sill_error *error);
sill_status history_commit(struct history *history, int64_t id, sill_error *error);
/* NULL only if none is kept. */
sill_status history_make_current(struct history *history, const struct kept *kept,
                                 sill_error *error);

sill_checkpoint_info history_describe(const struct history *history, const struct kept *kept);

/* For a read-only opener that met damage: whether the writer has dropped that checkpoint. */
bool history_has_lost(const char *directory, struct heap *heap, uint64_t token);

#endif
