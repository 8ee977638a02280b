/* Dumps: one checkpoint as a stream of bytes that does not depend on the format of Sill's files.
 *
 * A dump holds the id, the groups, the metadata, every table and every entry, and none of what is
 * deleted or purged. It needs no combiner: partial results stay as they are. To copy a checkpoint
 * between builds that read the same files, sill/transfer.h is far cheaper.
 *
 * Both calls work on the caller's thread and within the pool's budget, but hold a single value a
 * few times over. The stream is never asked to seek. */
#ifndef SILL_DUMP_H
#define SILL_DUMP_H

#include "sill/checkpoint.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each returns 0, or an errno that ends the call with SILL_IO (SILL_FULL for a full disk). A writer
 * takes all of `bytes`. A reader sets `size` to at most `capacity`, and to 0 only at the end. */
typedef int (*sill_dump_writer)(void *context, sill_bytes bytes);
typedef int (*sill_dump_reader)(void *context, void *data, size_t capacity, size_t *size);

typedef struct sill_dump_stats {
    uint32_t struct_size;
    uint32_t tables;
    int64_t checkpoint_id;
    uint64_t entries; /* A list counts as one. */
    uint64_t bytes;   /* Of the stream. */
} sill_dump_stats;
#define SILL_DUMP_STATS_INIT SILL_INIT(sill_dump_stats)

/* Writes a kept checkpoint of the store in `directory`, chosen as in sill_store_restore(). One
 * checkpoint always gives the same bytes, and so does a store that was loaded from them.
 *
 * The store is only read. If its writer drops the checkpoint meanwhile, the call may return
 * SILL_GONE, though not after its first write if that writer holds a sill_export of it. What was
 * written before a failure cannot be loaded. `stats` may be NULL. */
SILL_API sill_status sill_dump(sill_pool *pool, const char *directory, int64_t id, uint64_t token,
                               sill_dump_writer writer, void *context, sill_dump_stats *stats,
                               sill_error *error);

/* Makes a new store in `directory`, durably, whose one checkpoint is that of the dump.
 *
 * Returns SILL_CORRUPT for a stream that is cut, damaged, out of order or followed by more bytes,
 * SILL_LIMIT for one that is past a limit, SILL_FOREIGN for a newer format, and SILL_INVALID if
 * `directory` has checkpoints of its own. No failure or crash leaves a part of the dump in a store
 * that opens. The call can be repeated, unless it got as far as its last sync: the store then
 * opens, and is whole. `stats` may be NULL. */
SILL_API sill_status sill_load(sill_pool *pool, const char *directory, sill_dump_reader reader,
                               void *context, sill_dump_stats *stats, sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
