/* Finding all the damage in a store, which need not be one that opens. */
#ifndef SILL_VERIFY_H
#define SILL_VERIFY_H

#include "sill/checkpoint.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What sill_verify() found. It never changes, and may outlive the pool. */
typedef struct sill_verdict sill_verdict;

/* Reads every checksum of every kept checkpoint: the catalog, the manifests, and each file's hash,
 * segment tables, indexes and blocks. A file is examined once, however many checkpoints need it. If
 * the catalog is damaged or missing, the manifests in the directory stand in for it.
 *
 * It takes no lock and changes nothing, and needs as much memory as opening the store would. A
 * checkpoint that a writer drops meanwhile is left out; SILL_GONE means that the writer did so to
 * the current one, time after time.
 *
 * Returns SILL_OK, SILL_CORRUPT with the first damage as its message, or SILL_IO if the only
 * findings are files that the disk cannot read, and with each a verdict to close. Any other
 * failure, such as SILL_FOREIGN or a SILL_IO that ends the search, says nothing about damage and
 * gives NULL. So does SILL_MISSING, if there is no store. `verdict` may be NULL. */
SILL_API sill_status sill_verify(sill_pool *pool, const char *directory, sill_verdict **verdict,
                                 sill_error *error);
/* NULL is allowed. */
SILL_API void sill_verdict_close(sill_verdict *verdict);

typedef struct sill_verdict_stats {
    uint32_t struct_size;
    uint32_t has_catalog; /* If 0, only sill_import() of a manifest can bring a checkpoint back. */
    uint64_t files;       /* The spilled files that were examined. */
    uint64_t bytes;
} sill_verdict_stats;
#define SILL_VERDICT_STATS_INIT SILL_INIT(sill_verdict_stats)

SILL_API sill_status sill_verdict_get_stats(const sill_verdict *verdict, sill_verdict_stats *stats,
                                            sill_error *error);

typedef struct sill_checkpoint_health {
    uint32_t struct_size;
    uint32_t is_intact;
    uint32_t is_current;
    uint32_t reserved;
    int64_t id; /* -1 if the catalog and its manifest are both damaged. */
    uint64_t token;
    char manifest[64]; /* The name of that file. Terminated. */
} sill_checkpoint_health;
#define SILL_CHECKPOINT_HEALTH_INIT SILL_INIT(sill_checkpoint_health)

/* The checkpoints from the oldest to the newest, from index 0 until SILL_NOT_FOUND. */
SILL_API sill_status sill_verdict_checkpoint_at(const sill_verdict *verdict, size_t index,
                                                sill_checkpoint_health *health, sill_error *error);

typedef struct sill_damage {
    uint32_t struct_size;
    uint32_t reserved;
    char file[64];    /* In the store's directory. Terminated. */
    sill_error cause; /* SILL_CORRUPT, or SILL_IO for a file that the disk cannot read. */
} sill_damage;
#define SILL_DAMAGE_INIT SILL_INIT(sill_damage)

/* The damaged files, each once, from index 0 until SILL_NOT_FOUND. */
SILL_API sill_status sill_verdict_damage_at(const sill_verdict *verdict, size_t index,
                                            sill_damage *damage, sill_error *error);
/* Whether the checkpoint with that index needs the damaged file with that index. The catalog spoils
 * none, and a damaged manifest hides what else its checkpoint needs. */
SILL_API bool sill_verdict_spoils(const sill_verdict *verdict, size_t damage_index,
                                  size_t checkpoint_index);

#ifdef __cplusplus
}
#endif
#endif
