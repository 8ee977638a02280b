/* A directory that is being given a checkpoint from elsewhere, by an export, an import or a load.
 *
 * Until it has its first checkpoint, its catalog is marked unfinished, so that a crash cannot leave
 * what looks like an empty store. Nothing is unlinked before the end, so a second try finds the
 * files that the first one brought. */
#ifndef RECOVERY_TARGET_H
#define RECOVERY_TARGET_H

#include "recovery/history.h"
#include "sill/transfer.h"

struct target {
    struct path directory;
    struct file_set
        files; /* For its manifests to adopt their files into, before the opening too. */
    struct history history;
    sill_transfer_stats stats;
};

void target_init(struct target *target, struct heap *heap, struct heap *work_heap,
                 struct file_cache *cache);
sill_status target_check_apart(const char *directory, const char *source_directory,
                               sill_error *error);
/* Makes the directory if need be, and locks it. Refuses one with checkpoints of other groups. */
sill_status target_open(struct target *target, const char *directory, struct group_space groups,
                        sill_error *error);
/* Refuses a target that has a checkpoint, unless that is only the one with this token. */
sill_status target_check_new(const struct target *target, uint64_t token, sill_error *error);

/* Leaves the file in the target, synced, by taking it from `source_directory` if it is lacking. The
 * flags are those of sill_import_options. */
sill_status target_fetch(struct target *target, struct run_file *file, const char *source_directory,
                         uint32_t flags, sill_error *error);

/* Keeps a finished manifest, whose files are synced, as the current checkpoint. */
sill_status target_publish(struct target *target, uint64_t token, struct manifest *manifest,
                           sill_error *error);

/* Fills the caller's `stats`, which may be NULL. Call it first as well, on a target of all zeros,
 * so that it cannot fail once the checkpoint is kept. */
sill_status target_report(const struct target *target, sill_transfer_stats *stats,
                          sill_error *error);

/* After its manifests and runs are freed. `sweeps` unlinks the files that no checkpoint needs. */
void target_close(struct target *target, bool sweeps);

#endif
