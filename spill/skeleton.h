/* A run file's skeleton: LMDB's own pages and the directory, some tens of KiB however large the
 * file is. Everything else has checksums of its own, so a first read has only this to hash.
 *
 * A trailer after LMDB's last page says where the skeleton lies:
 *
 *    0  31 extents:  u32 offset, u32 size; those left over are zeros
 *  248  u64  XXH3-64 of the file's origin and number, the extents' bytes, and the 248 bytes above
 */
#ifndef SPILL_SKELETON_H
#define SPILL_SKELETON_H

#include "spill/pack_file.h"

enum {
    SKELETON_EXTENTS = 31,
    SKELETON_EXTENT_SIZE = 8,
    SKELETON_HASH_OFFSET = SKELETON_EXTENTS * SKELETON_EXTENT_SIZE,
    SKELETON_TRAILER_SIZE = SKELETON_HASH_OFFSET + 8
};

struct extent {
    uint64_t offset;
    uint64_t size;
};

/* Fills in a trailer but for its hash. `packs` lie in the file's first `body_size` bytes. */
void skeleton_outline(const struct pack_list *packs, uint64_t body_size,
                      uint8_t trailer[SKELETON_TRAILER_SIZE]);

static inline struct extent skeleton_extent(const uint8_t *trailer, size_t index)
{
    const uint8_t *bytes = trailer + index * SKELETON_EXTENT_SIZE;
    return (struct extent){load_le32(bytes), load_le32(bytes + 4)};
}

#endif
