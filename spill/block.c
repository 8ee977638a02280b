#include "spill/block.h"

#include <lz4.h>

#include "base/hash.h"

/* LZ4 spends most of its time searching bytes that do not compress. At 6 that is three times as
 * fast as at 1, for files some 5% larger on mixed data and 15% on text. */
enum {
    LZ4_RATIO_MAX = 255,
    ACCELERATION = 6
};

size_t block_compressor_size(void)
{
    return (size_t)LZ4_sizeofState();
}

void block_compressor_init(void *compressor)
{
    (void)LZ4_initStream(compressor, block_compressor_size());
}

/* Clearing LZ4's table would be a fifth of the work on a small block, and a stream need not. */
static size_t compress(void *compressor, sill_bytes from, uint8_t *to, int room)
{
    if (from.size >= 4 * KIB) {
        return (size_t)LZ4_compress_fast_extState(compressor, from.data, (char *)to, (int)from.size,
                                                  room, ACCELERATION);
    }
    LZ4_resetStream_fast(compressor);
    return (size_t)LZ4_compress_fast_continue(compressor, from.data, (char *)to, (int)from.size,
                                              room, ACCELERATION);
}

static uint64_t block_checksum(const uint8_t *block, size_t size, uint64_t stamp)
{
    return checksum(block + 8, size - 8) ^ stamp;
}

sill_status block_write(struct buffer *out, sill_bytes records, uint64_t stamp, void *compressor,
                        sill_error *error)
{
    /* With room for the worst case, LZ4 takes its path without bounds checks. */
    const int room = LZ4_compressBound((int)records.size);
    TRY(buffer_reserve(out, out->size + BLOCK_HEADER_SIZE + (size_t)room, error));
    uint8_t *block = out->data + out->size;
    uint8_t *body = block + BLOCK_HEADER_SIZE;
    size_t size = compress(compressor, records, body, room);
    if (size == 0 || size >= records.size) {
        size = records.size;
        memcpy(body, records.data, size);
    }
    store_le32(block + 8, (uint32_t)size);
    store_le32(block + 12, (uint32_t)records.size);
    store_le64(block, block_checksum(block, BLOCK_HEADER_SIZE + size, stamp));
    out->size += BLOCK_HEADER_SIZE + size;
    return SILL_OK;
}

sill_status block_read(sill_bytes block, uint64_t stamp, struct buffer *records, sill_error *error)
{
    const uint8_t *header = block.data;
    if (block.size <= BLOCK_HEADER_SIZE || block_size(header) != block.size ||
        load_le64(header) != block_checksum(header, block.size, stamp)) {
        return SILL_CORRUPT;
    }
    const sill_bytes body = {header + BLOCK_HEADER_SIZE, block.size - BLOCK_HEADER_SIZE};
    const size_t size = block_records_size(header);
    if (size < body.size || size > body.size * LZ4_RATIO_MAX || size > LZ4_MAX_INPUT_SIZE) {
        return SILL_CORRUPT;
    }
    /* Blocks differ a little in size; rounding spares the buffer from growing by half. */
    if (size > records->capacity - records->size) {
        TRY(buffer_reserve(records, size_round_up(records->size + size, KIB / 2), error));
    }
    char *to = (char *)records->data + records->size;
    if (size == body.size) {
        memcpy(to, body.data, size);
    } else if (LZ4_decompress_safe(body.data, to, (int)body.size, (int)size) != (int)size) {
        return SILL_CORRUPT;
    }
    records->size += size;
    return SILL_OK;
}
