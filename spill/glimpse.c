#include "spill/glimpse.h"

#include <lz4.h>

#include "sill/scan.h"
#include "spill/block.h"
#include "spill/record.h"

_Static_assert(LZ4_VERSION_NUMBER >= 10903, "an older LZ4 cannot decode the start of a block");

/* Room for the records before the last, the longest address, and what is kept of the value. */
#define START_BYTES (2 * SILL_KEY_SIZE_MAX + GLIMPSE_ABOVE_BYTES)

static sill_status read_start(const struct glimpse *glimpse, struct buffer *stored,
                              struct buffer *start, sill_error *error)
{
    /* LZ4 spells out the length of a long match or literal, in a byte for every 255. */
    const size_t size =
        size_min(glimpse->size, LZ4_COMPRESSBOUND(START_BYTES) + SILL_VALUE_SIZE_MAX / 128);
    uint64_t hash = 0;
    TRY(run_file_hash(glimpse->file, glimpse->offset + 8, glimpse->size - 8, &hash, error));
    TRY(buffer_reserve(stored, size, error));
    TRY(run_file_read(glimpse->file, glimpse->offset, size, stored->data, error));
    if (load_le64(stored->data) != (hash ^ glimpse->stamp)) {
        return run_file_damaged(glimpse->file, "a block's checksum is wrong", error);
    }
    const char *body = (const char *)stored->data + BLOCK_HEADER_SIZE;
    const size_t records_size = block_records_size(stored->data);
    const size_t wanted = size_min(records_size, START_BYTES);
    if (records_size == glimpse->size - BLOCK_HEADER_SIZE) {
        return buffer_assign(start, (sill_bytes){body, wanted}, error);
    }
    TRY(buffer_reserve(start, wanted, error));
    const int decoded = LZ4_decompress_safe_partial(
        body, (char *)start->data, (int)(size - BLOCK_HEADER_SIZE), (int)wanted, (int)wanted);
    start->size = wanted;
    return decoded == (int)wanted
               ? SILL_OK
               : run_file_damaged(glimpse->file, "a block does not decompress", error);
}

/* Keeps the length of the varint, so that nothing after it moves. */
static void overwrite_varint(uint8_t *to, size_t length, uint64_t value)
{
    for (size_t i = 0; i < length; i++, value >>= 7) {
        to[i] = (uint8_t)((value & 0x7F) | (i + 1 < length ? 0x80 : 0));
    }
}

/* `start` is the start of `whole_size` bytes of records. Returns false if they are malformed. */
static bool cut_last_value(struct buffer *start, size_t whole_size, uint32_t *cut_bytes)
{
    struct reader reader = reader_of(buffer_bytes(start));
    struct record last = {.data = buffer_bytes(start)};
    while (reader.left > 0 && record_read(&reader, 0, &last)) {
    }
    const size_t data_offset = (size_t)((const uint8_t *)last.data.data - start->data);
    const bool has_items = (last.flags & RECORD_HAS_ITEMS) != 0;
    struct reader items = reader_of((sill_bytes){last.data.data, start->size - data_offset});
    for (uint32_t i = 1; has_items && i < last.count; i++) {
        read_sized(&items);
    }
    if (has_items) {
        read_varint(&items);
    }
    const size_t offset = start->size - items.left;
    const size_t size = whole_size - offset;
    if (size <= SILL_PEEK_SIZE_MAX) {
        return start->size == whole_size;
    }
    const size_t length = varint_size(size);
    if (items.failed || items.left < SILL_PEEK_SIZE_MAX || offset < length ||
        (has_items && data_offset < RECORD_ITEMS_HEADER_SIZE)) {
        return false;
    }
    overwrite_varint(start->data + offset - length, length, SILL_PEEK_SIZE_MAX);
    start->size = offset + SILL_PEEK_SIZE_MAX;
    if (has_items) {
        store_le32(start->data + data_offset - 4, (uint32_t)(start->size - data_offset));
    }
    *cut_bytes = (uint32_t)(size - SILL_PEEK_SIZE_MAX);
    return true;
}

sill_status glimpse_read(struct glimpse *glimpse, struct buffer *records, sill_error *error)
{
    struct buffer stored = buffer_on(records->heap);
    struct buffer start = buffer_on(records->heap);
    sill_status status = read_start(glimpse, &stored, &start, error);
    if (status == SILL_OK) {
        status = cut_last_value(&start, block_records_size(stored.data), &glimpse->cut_bytes)
                     ? buffer_assign(records, buffer_bytes(&start), error)
                     : run_file_damaged(glimpse->file, "a block's records are malformed", error);
    }
    buffer_free(&start);
    buffer_free(&stored);
    return status;
}
