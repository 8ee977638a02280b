/* A block: some records, compressed and checksummed.
 *
 *    0  u64  XXH3-64 of the rest, XOR its run_file_stamp(), so that a misplaced one fails
 *    8  u32  size of what follows the header
 *   12  u32  size of the records; if the same, they are stored as they are
 *   16  ...  an LZ4 block */
#ifndef SPILL_BLOCK_H
#define SPILL_BLOCK_H

#include "base/buffer.h"

enum {
    BLOCK_HEADER_SIZE = 16
};

size_t block_compressor_size(void);
void block_compressor_init(void *compressor);

/* Appends a block to `out`.  */
sill_status block_write(struct buffer *out, sill_bytes records, uint64_t stamp, void *compressor,
                        sill_error *error);

/* The whole block's size, as its header claims. */
static inline size_t block_size(const uint8_t *header)
{
    return BLOCK_HEADER_SIZE + (size_t)load_le32(header + 8);
}

static inline size_t block_records_size(const uint8_t *header)
{
    return load_le32(header + 12);
}

/* Appends to `records`. Returns SILL_CORRUPT without a message: only the caller knows the file. */
sill_status block_read(sill_bytes block, uint64_t stamp, struct buffer *records, sill_error *error);

#endif
