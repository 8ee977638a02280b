/* Moving checkpoints: to another directory, to another machine, or to another number of stores.
 *
 * A checkpoint is a manifest and some files. The files never change and their names are never used
 * again, so whoever has a file of that name need not copy it twice. */
#ifndef SILL_TRANSFER_H
#define SILL_TRANSFER_H

#include "sill/checkpoint.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A kept checkpoint's manifest and files, for a host that copies them itself. The files stay on
 * disk until it is closed, even if a commit drops the checkpoint. That holds only for the writer's
 * own handle: a read-only store pins nothing. It dies with its store. */
typedef struct sill_export sill_export;

typedef struct sill_file_info {
    uint32_t struct_size;
    uint32_t reserved;
    uint64_t size;
    uint64_t hash; /* XXH3-64 of all its bytes. */
    char name[64]; /* In the store's directory. Terminated. */
} sill_file_info;
#define SILL_FILE_INFO_INIT SILL_INIT(sill_file_info)

/* Chooses the checkpoint as sill_store_restore() does. Close the handle, or its files stay. */
SILL_API sill_status sill_export_open(sill_store *store, int64_t id, uint64_t token,
                                      sill_export **handle, sill_error *error);
/* Ends a begun checkpoint, whatever the outcome, by handing it out instead of keeping it. This is
 * for a host that restores only from its own copies: nothing is synced, the store's kept
 * checkpoints stay as they were, and the files are held only until the export is closed. */
SILL_API sill_status sill_checkpoint_export(sill_checkpoint *checkpoint, sill_export **handle,
                                            sill_error *error);
/* Valid until the close. */
SILL_API sill_bytes sill_export_manifest(const sill_export *handle);
/* Its files by name, from index 0 until SILL_NOT_FOUND. */
SILL_API sill_status sill_export_file_at(const sill_export *handle, size_t index,
                                         sill_file_info *info, sill_error *error);
/* NULL is allowed. */
SILL_API void sill_export_close(sill_export *handle);

typedef struct sill_transfer_stats {
    uint32_t struct_size;
    uint32_t reserved;
    int64_t checkpoint_id; /* Of the checkpoint that the target now has. */
    uint64_t files;        /* All that it needs. */
    uint64_t bytes;
    uint64_t copied_files; /* Those that were neither there already nor linked. */
    uint64_t copied_bytes;
} sill_transfer_stats;
#define SILL_TRANSFER_STATS_INIT SILL_INIT(sill_transfer_stats)

/* Copies a kept checkpoint, durably, into the store in `directory`, which is made if there is none
 * and must not be open for writing. There it becomes the current one, beside those that were kept
 * already. Only the files that are lacking are copied, and each is checked against its hash. If the
 * call is interrupted the target keeps what it had, and the next call goes on where this one
 * stopped. `stats` may be NULL. */
SILL_API sill_status sill_store_export(sill_store *store, int64_t id, uint64_t token,
                                       const char *directory, sill_transfer_stats *stats,
                                       sill_error *error);

/* One checkpoint to restore from. It is only read, and may belong to a running writer. */
typedef struct sill_source {
    uint32_t struct_size;
    uint32_t reserved;
    const char *directory;
    /* From sill_export_manifest(), if the directory holds just copies of its files. If empty, the
     * directory is a store, and the next two choose as in sill_store_restore(). */
    sill_bytes manifest;
    int64_t checkpoint_id;
    uint64_t token;
    sill_groups groups; /* Take only these from it. Default: all that it owns. */
} sill_source;
/* clang-format off */
#define SILL_SOURCE_INIT {sizeof(sill_source), 0, NULL, {NULL, 0}, SILL_CHECKPOINT_CURRENT, 0, {0, 0}}
/* clang-format on */

/* Copy the files, and check their hashes, even where a hard link would do. */
#define SILL_IMPORT_COPY 0x1U
/* Let groups that no source has start empty. Without it they are taken for a forgotten source. */
#define SILL_IMPORT_ALLOW_GAPS 0x2U
/* Check the hashes of linked files now, not just each piece as it is read. */
#define SILL_IMPORT_VERIFY 0x4U

typedef struct sill_import_options {
    uint32_t struct_size;
    uint32_t flags;
    sill_groups
        groups; /* What the new store owns. Default: from the sources' first to their last. */
} sill_import_options;
#define SILL_IMPORT_OPTIONS_INIT SILL_INIT(sill_import_options)

/* Makes a new store in `directory`, durably, from the checkpoints of one or more others. To rescale
 * from N stores to M, call it M times, each with the sources and one range of groups.
 *
 * Files are never rewritten: they are hard-linked or, if that fails or others may read them,
 * copied. The new store has one checkpoint, with the highest of the sources' ids. Tables match by
 * name. Each source's metadata and purge horizons stay with its groups: see sill_share.
 *
 * Returns SILL_INVALID for sources that overlap, or differ in their group count or in a table's
 * options, and if `directory` has checkpoints of its own. If the call is interrupted, the directory
 * refuses to open until the call is repeated. A host that copied the files itself need not sync
 * them, but after a failure or a crash it must copy again those that it did not: they may read well
 * and yet never reach the disk. All sources have one `struct_size`. `options` and `stats` may be
 * NULL. */
SILL_API sill_status sill_import(sill_pool *pool, const char *directory, const sill_source *sources,
                                 size_t source_count, const sill_import_options *options,
                                 sill_transfer_stats *stats, sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
