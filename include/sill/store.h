/* Pools and stores. A pool is one memory budget with its workers; a store is one directory.
 *
 * Closing a store saves nothing: only a finished checkpoint (sill/checkpoint.h) survives. Keep
 * stores on a local file system, and do not use a handle on both sides of a fork(). */
#ifndef SILL_STORE_H
#define SILL_STORE_H

#include "sill/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sill_pool sill_pool;
typedef struct sill_store sill_store;

/* Start no thread: spills and merges run inside the callers' own calls, deterministically. */
#define SILL_POOL_NO_WORKERS 0x1U

typedef struct sill_pool_options {
    uint32_t struct_size;
    uint32_t flags;
    /* The pool's anonymous memory stays within this plus 8 MiB (and 4 MiB for each worker past the
     * first): at the limit it spills and slows down. A single value too large for the budget is
     * an exception, and so is what cannot spill: about 0.5 KiB for each live bucket, and a
     * sixteenth of keys over 8 KiB. Default 256 MiB. */
    uint64_t memory_bytes;
    /* Point reads map spilled files, whose pages are page cache but show in RSS. Files that would
     * take the total past this are read with pread instead, so 1 maps nothing. Default: no cap. */
    uint64_t mapped_bytes_max;
    /* Spilled files kept open. Default: a quarter of RLIMIT_NOFILE, at most 1,024. Each writable
     * store holds one more descriptor, for its lock. */
    uint32_t open_files_max;
    uint32_t workers; /* Default 1. */
    /* A cap on the spilled files and manifests of the pool's open, writable stores. What is in
     * memory and not yet on disk counts too, and so do 32 KiB for each store, so a checkpoint
     * always has room. At seven eighths of it, writes give SILL_FULL; the rest is for deletes,
     * merges and manifests. To get room back, purge or delete, then checkpoint and commit. Deletes
     * free nothing until their bucket is merged, which needs room for what is left of it. Default:
     * no cap. */
    uint64_t disk_bytes_max;
} sill_pool_options;
#define SILL_POOL_OPTIONS_INIT SILL_INIT(sill_pool_options)

/* Makes a pool, and starts its workers. `options` may be NULL. */
SILL_API sill_status sill_pool_open(const sill_pool_options *options, sill_pool **pool,
                                    sill_error *error);
/* Gives up the handle. The pool itself ends when its last store has closed. NULL is allowed. */
SILL_API void sill_pool_close(sill_pool *pool);

typedef struct sill_pool_stats {
    uint32_t struct_size;
    uint32_t open_files;
    uint64_t memory_bytes; /* What the budget counts. */
    uint64_t memory_bytes_peak;
    uint64_t mapped_bytes;
    uint64_t stalls;     /* Times that a call had to spill, or wait for a spill, before going on. */
    uint64_t disk_bytes; /* The files that `disk_bytes_max` counts. */
} sill_pool_stats;
#define SILL_POOL_STATS_INIT SILL_INIT(sill_pool_stats)

/* Like every _get_stats and _get_info call, it fills the struct and reads no file. */
SILL_API sill_status sill_pool_get_stats(sill_pool *pool, sill_pool_stats *stats,
                                         sill_error *error);

/* The key groups from `first` up to, but not including, `end`. In options, all zeros is the
 * default. */
typedef struct sill_groups {
    uint32_t first;
    uint32_t end;
} sill_groups;
/* As an argument: all that the store owns. */
#ifdef __cplusplus
#define SILL_GROUPS_ALL (sill_groups())
#else
#define SILL_GROUPS_ALL ((sill_groups){0, 0})
#endif

/* A store that sill_import() made of several has their metadata and purge horizons side by side,
 * until the host sets or passes them. A share is a stretch of groups in which these are the same.
 * Any other store has one share: all the groups that it owns. */
typedef struct sill_share {
    uint32_t struct_size;
    uint32_t reserved;
    sill_groups groups;
    int64_t horizon; /* In a table's share. */
} sill_share;
#define SILL_SHARE_INIT SILL_INIT(sill_share)

/* Take no lock and change no file, so that a writer may run beside this opener. If the writer
 * drops the checkpoint that is being read, calls may return SILL_GONE. */
#define SILL_STORE_READ_ONLY 0x1U
/* Return SILL_MISSING rather than create a store. Read-only opening implies it. */
#define SILL_STORE_MUST_EXIST 0x2U
/* Open at `checkpoint_id`, as sill_store_restore() would, not at the current checkpoint. */
#define SILL_STORE_AT_CHECKPOINT 0x4U
/* Check every file's hash on opening and restoring, not just each piece as it is read. */
#define SILL_STORE_VERIFY 0x8U
/* After a restore, keep the later checkpoints when the next one finishes. Ids may then repeat. */
#define SILL_STORE_KEEP_FORKS 0x10U
/* Open all of a checkpoint's files on opening and restoring. A read-only store can then go on
 * reading it after the writer has dropped it, if they fit in the pool's `open_files_max`. */
#define SILL_STORE_HOLD_FILES 0x20U

typedef struct sill_store_options {
    uint32_t struct_size;
    uint32_t flags;
    int64_t checkpoint_id; /* With SILL_STORE_AT_CHECKPOINT. */
    /* Key groups, the unit of rescaling; fixed when the store is made. 0 means what the store has,
     * or 1 for a new one. */
    uint32_t group_count;
    uint32_t reserved;
    /* The groups that it owns, and alone takes writes for; fixed when the store is made. Default:
     * what the store has, or all for a new one. */
    sill_groups groups;
} sill_store_options;
#define SILL_STORE_OPTIONS_INIT SILL_INIT(sill_store_options)

/* Opens the store in `directory` at its current checkpoint, or makes an empty one (and the
 * directory, but not its parents). Files that Sill did not name are ignored. `options` may be NULL.
 * Returns SILL_LOCKED if another writer has it, SILL_MISSING for a store or checkpoint that is not
 * there, and SILL_CORRUPT or SILL_FOREIGN rather than ever fall back to older state. */
SILL_API sill_status sill_store_open(sill_pool *pool, const char *directory,
                                     const sill_store_options *options, sill_store **store,
                                     sill_error *error);
/* Discards what no finished checkpoint holds, and ends the store's tables, views, exports and
 * begun checkpoints: their handles die with it. It waits for the store's spills and merges to stop.
 * NULL is allowed. */
SILL_API void sill_store_close(sill_store *store);

/* A number that changes with every restore and every drop of a table, and with no write: for code
 * that keeps a copy of what it alone writes. It takes no lock. */
SILL_API uint64_t sill_store_generation(const sill_store *store);

/* Moves everything that the store has in memory to disk. Results never depend on it: it is for
 * tests, and for studying spills. It makes nothing durable. */
SILL_API sill_status sill_store_spill(sill_store *store, sill_error *error);
/* Finishes the spills and merges that are due, and reports one that fails. */
SILL_API sill_status sill_store_settle(sill_store *store, sill_error *error);

/* Totals count from the opening of the store. */
typedef struct sill_store_stats {
    uint32_t struct_size;
    uint32_t group_count;
    uint64_t memory_bytes;   /* Entries, the room to sort them, and read buffers. */
    uint64_t disk_bytes;     /* Spilled files that anything still needs, checkpoints included. */
    uint64_t files;          /* Their number. */
    uint64_t spills;         /* Runs written from memory, for room or for a checkpoint. */
    uint64_t spilled_bytes;  /* The size of the files written for them. */
    uint64_t merges;         /* Runs written from other runs. */
    uint64_t merged_bytes;   /* The size of the files written for them. */
    uint64_t manifest_bytes; /* Written by checkpoints, beside their spills. */
    uint64_t purged_buckets;
    uint64_t dead_entries_skipped; /* Deleted entries that scans had to step over. */
    sill_groups groups;            /* Those that it owns. */

    /* Reads by address: gets, writes that read first, and each piece of a list. Not scans. */
    uint64_t memory_hits; /* Found in memory alone. */
    uint64_t disk_hits;   /* Found with the help of a spilled file, cached by the system or not. */
    uint64_t misses;

    uint64_t checkpoints;      /* Finished or exported. */
    uint64_t checkpoint_bytes; /* Of the latest: its manifest and all the files that it needs. */
    uint64_t checkpoint_new_bytes; /* Of those, what no checkpoint before it had needed. */
} sill_store_stats;
#define SILL_STORE_STATS_INIT SILL_INIT(sill_store_stats)

SILL_API sill_status sill_store_get_stats(sill_store *store, sill_store_stats *stats,
                                          sill_error *error);

/* A group for hosts that have none of their own: XXH3-64 of the key, modulo `group_count`. It is
 * the same in every release. */
SILL_API uint32_t sill_group_of_key(sill_bytes key, uint32_t group_count);

#ifdef __cplusplus
}
#endif
#endif
