#include "spill/segment.h"

#include "spill/filter.h"

enum {
    PAIR_SIZE = 8,
    SEGMENT_BYTES = 192 * 1024,
    SEGMENT_BLOCKS_MAX = 256,
    SEGMENT_KEYS_MAX = 12 * 1024,
    PACK_MISALIGNMENT = 16, /* A pack starts after LMDB's page header. */
};

static uint32_t read_u32_varint(struct reader *reader)
{
    const uint64_t value = read_varint(reader);
    reader->failed |= value > INT32_MAX;
    return (uint32_t)value;
}

bool segment_read(struct reader *table, const struct run_format *format, struct segment *segment)
{
    *segment = (struct segment){.position = read_varint(table)};
    segment->block_count = read_u32_varint(table);
    segment->blocks_size = read_u32_varint(table);
    segment->index_size = read_u32_varint(table);
    segment->filter_size = read_u32_varint(table);
    segment->checksum = read_fixed(table, 8);
    struct record fence;
    const bool whole = record_read(table, format->time_base, &fence);
    segment->first = fence.address;
    segment->first_item = fence.first_item;
    return whole && segment->block_count > 0 &&
           segment->block_count <= segment->index_size / PAIR_SIZE && segment->filter_size > 0 &&
           segment->filter_size % FILTER_LINE_SIZE == 0;
}

static uint32_t block_offset(const uint8_t *index, size_t block)
{
    return load_le32(index + block * PAIR_SIZE);
}

static bool fence_is_before(const struct segment *segment, const uint8_t *index, size_t block,
                            const struct run_format *format, const struct bound *bound)
{
    struct reader reader = reader_of((sill_bytes){index, segment->index_size});
    read_bytes(&reader, (uint64_t)segment->block_count * PAIR_SIZE +
                            load_le32(index + block * PAIR_SIZE + 4));
    struct record fence;
    return record_read(&reader, format->time_base, &fence) &&
           record_is_before(format->order, &fence, bound);
}

uint32_t segment_find_block(const struct segment *segment, const uint8_t *index,
                            const struct run_format *format, const struct bound *bound)
{
    size_t block = 0;
    PARTITION_POINT(block, segment->block_count - 1,
                    fence_is_before(segment, index, block + 1, format, bound));
    return block_offset(index, block);
}

uint32_t segment_block_before(const struct segment *segment, const uint8_t *index, uint32_t offset)
{
    size_t after = 0;
    PARTITION_POINT(after, segment->block_count, block_offset(index, after) < offset);
    return after > 0 ? block_offset(index, after - 1) : 0;
}

void segment_builder_init(struct segment_builder *builder, struct heap *heap)
{
    *builder = (struct segment_builder){.pairs = buffer_on(heap), .fences = buffer_on(heap)};
}

void segment_builder_free(struct segment_builder *builder)
{
    ARRAY_FREE(builder->pairs.heap, builder->hashes, builder->hash_capacity);
    buffer_free(&builder->pairs);
    buffer_free(&builder->fences);
}

bool segment_builder_is_full(const struct segment_builder *builder, const struct buffer *pack)
{
    return pack->size - builder->start + builder->fences.size >= SEGMENT_BYTES ||
           builder->pairs.size / PAIR_SIZE >= SEGMENT_BLOCKS_MAX ||
           builder->hash_count >= SEGMENT_KEYS_MAX;
}

sill_status segment_builder_start_block(struct segment_builder *builder, const struct buffer *pack,
                                        const struct run_format *format, const sill_address *first,
                                        uint64_t first_item, sill_bytes *fence, sill_error *error)
{
    struct buffer *fences = &builder->fences;
    if (segment_builder_is_empty(builder)) {
        builder->start = pack->size;
    }
    buffer_put_fixed(&builder->pairs, pack->size - builder->start, 4);
    buffer_put_fixed(&builder->pairs, fences->size, 4);
    TRY(buffer_status(&builder->pairs, error));
    TRY(buffer_reserve(fences, fences->size + record_size_max(first, 0), error));
    uint8_t *start = fences->data + fences->size;
    const uint8_t *end = record_write_fence(start, first, first_item, format->time_base);
    *fence = (sill_bytes){start, (size_t)(end - start)};
    fences->size += fence->size;
    return SILL_OK;
}

static sill_bytes first_fence(const struct segment_builder *builder)
{
    const bool only_one = builder->pairs.size == PAIR_SIZE;
    return (sill_bytes){builder->fences.data, only_one
                                                  ? builder->fences.size
                                                  : load_le32(builder->pairs.data + PAIR_SIZE + 4)};
}

sill_status segment_builder_finish(struct segment_builder *builder, struct buffer *pack,
                                   uint64_t pack_position, struct buffer *table, sill_error *error)
{
    const size_t index_start = pack->size;
    const size_t index_end = index_start + builder->pairs.size + builder->fences.size;
    const size_t filter_start =
        size_round_up(index_end + PACK_MISALIGNMENT, FILTER_LINE_SIZE) - PACK_MISALIGNMENT;
    const size_t filter_bytes = filter_size(builder->hash_count);
    TRY(buffer_reserve(pack, filter_start + filter_bytes, error));
    buffer_put(pack, buffer_bytes(&builder->pairs));
    buffer_put(pack, buffer_bytes(&builder->fences));
    pack->size = filter_start + filter_bytes;
    memset(pack->data + index_end, 0, pack->size - index_end);
    for (size_t i = 0; i < builder->hash_count; i++) {
        const uint64_t hash = builder->hashes[i];
        filter_line_add(pack->data + filter_start + filter_line_offset(hash, filter_bytes), hash);
    }

    buffer_put_varint(table, pack_position + builder->start);
    buffer_put_varint(table, builder->pairs.size / PAIR_SIZE);
    buffer_put_varint(table, index_start - builder->start);
    buffer_put_varint(table, filter_start - index_start);
    buffer_put_varint(table, filter_bytes);
    buffer_put_fixed(table, checksum(pack->data + index_start, pack->size - index_start), 8);
    buffer_put(table, first_fence(builder));
    builder->pairs.size = 0;
    builder->fences.size = 0;
    builder->hash_count = 0;
    return buffer_status(table, error);
}
