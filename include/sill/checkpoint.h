/* Checkpoints: incremental snapshots of a whole store, each with the host's id and metadata.
 *
 *     begin    freezes the state and returns at once; writes go on
 *     finish   makes it durable, from any thread; only now does it survive a crash
 *     commit   drops the checkpoints that the host will never go back to
 *     restore  returns to any that is kept */
#ifndef SILL_CHECKPOINT_H
#define SILL_CHECKPOINT_H

#include "sill/store.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A checkpoint that has begun. Several may be open, and finish in any order. */
typedef struct sill_checkpoint sill_checkpoint;

/* As an id: the checkpoint that opening the store would restore. That is the one restored last or,
 * if any has finished since, the one of those with the highest id. */
#define SILL_CHECKPOINT_CURRENT ((int64_t)-1)

typedef struct sill_checkpoint_info {
    uint32_t struct_size;
    uint32_t is_current;
    int64_t id;
    uint64_t token; /* Tells apart checkpoints that share an id. Never 0. */
    uint64_t files;
    uint64_t disk_bytes;      /* Of all the spilled files that it needs. */
    uint64_t exclusive_bytes; /* Of those that no other kept checkpoint needs. */
} sill_checkpoint_info;
#define SILL_CHECKPOINT_INFO_INIT SILL_INIT(sill_checkpoint_info)

/* `id` must be at least 0, and above the current checkpoint's and every begun one's. `metadata`,
 * such as input offsets, is copied, and stored atomically with the state. One of finish, cancel
 * and sill_checkpoint_export() must follow, or the store's close. */
SILL_API sill_status sill_checkpoint_begin(sill_store *store, int64_t id, sill_bytes metadata,
                                           sill_checkpoint **checkpoint, sill_error *error);
/* Writes and syncs what the checkpoint lacks, and ends the handle whatever the outcome. Other
 * threads can use the store meanwhile. `info` may be NULL. Returns SILL_GONE if the store was
 * restored since the begin. After a failed sync nothing in memory can be trusted to reach the
 * disk, so the store refuses writes and checkpoints until it is restored. */
SILL_API sill_status sill_checkpoint_finish(sill_checkpoint *checkpoint, sill_checkpoint_info *info,
                                            sill_error *error);
/* Ends the handle. No data is lost: the next checkpoint covers it. NULL is allowed. */
SILL_API void sill_checkpoint_cancel(sill_checkpoint *checkpoint);
/* Begins and finishes in one call. */
SILL_API sill_status sill_store_checkpoint(sill_store *store, int64_t id, sill_bytes metadata,
                                           sill_error *error);

/* Keeps the newest finished checkpoint at or below `id` and all later ones, and never drops the
 * current one. After a restore, those that began after the current one do not count as that newest.
 * Deletes the files that only the others needed. */
SILL_API sill_status sill_store_commit(sill_store *store, int64_t id, sill_error *error);

/* Drops one kept checkpoint, chosen as for a restore, for a host whose ids do not only rise.
 * Refuses the current one, unless it is the only one: then the state stays as it is, but the store
 * would open empty. That frees the files of an imported checkpoint for a host that uses only
 * sill_checkpoint_export(). */
SILL_API sill_status sill_store_drop_checkpoint(sill_store *store, int64_t id, uint64_t token,
                                                sill_error *error);

/* Returns to exactly the state of a kept checkpoint, and makes it the current one, durably (in a
 * read-only store: for this handle alone). Later checkpoints stay until the next one finishes, so
 * their ids can be used again. A `token` of 0 picks the newest with that id.
 * SILL_CHECKPOINT_CURRENT empties a store that has no checkpoint. Gives SILL_MISSING for one that
 * is not kept, as do the other calls that choose one so, but for sill_store_find_checkpoint(). On
 * failure the state is as before. */
SILL_API sill_status sill_store_restore(sill_store *store, int64_t id, uint64_t token,
                                        sill_error *error);

/* The kept checkpoints in the order in which they began, from index 0 until SILL_NOT_FOUND. */
SILL_API sill_status sill_store_checkpoint_at(sill_store *store, size_t index,
                                              sill_checkpoint_info *info, sill_error *error);
/* Describes a kept checkpoint, chosen as for a restore, or returns SILL_NOT_FOUND. `info` and
 * `metadata` may each be NULL. */
SILL_API sill_status sill_store_find_checkpoint(sill_store *store, int64_t id, uint64_t token,
                                                sill_checkpoint_info *info, sill_buffer *metadata,
                                                sill_error *error);
/* The metadata of each source of an imported checkpoint, by group, from index 0 until
 * SILL_NOT_FOUND. sill_store_find_checkpoint() gives the first. */
SILL_API sill_status sill_store_checkpoint_share_at(sill_store *store, int64_t id, uint64_t token,
                                                    size_t index, sill_share *share,
                                                    sill_buffer *metadata, sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
