#include "spill/segment.h"

#include "spill/filter.h"

enum {
    INDEX_BYTES_PER_BLOCK = ABBREVIATION_SIZE + SEGMENT_PAIR_SIZE,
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
    segment->shared_size = read_u32_varint(table);
    segment->blocks_size = read_u32_varint(table);
    segment->index_size = read_u32_varint(table);
    segment->filter_size = read_u32_varint(table);
    segment->checksum = read_fixed(table, 8);
    struct record fence;
    const bool whole = record_read(table, format->time_base, &fence);
    segment->first = fence.address;
    segment->first_item = fence.first_item;
    return whole && segment->block_count > 0 &&
           segment->block_count <= segment->index_size / INDEX_BYTES_PER_BLOCK &&
           segment->shared_size <= PREFIX_SHARED_MAX && segment->filter_size > 0 &&
           segment->filter_size % FILTER_LINE_SIZE == 0;
}

static bool fence_is_before(const struct segment *segment, const uint8_t *index, size_t block,
                            const struct run_format *format, const struct bound *bound)
{
    struct reader reader = reader_of((sill_bytes){index, segment->index_size});
    read_bytes(&reader, (uint64_t)segment->block_count * INDEX_BYTES_PER_BLOCK +
                            load_le32(segment_block_pair(segment, index, block) + 4));
    struct record fence;
    return record_read(&reader, format->time_base, &fence) &&
           record_is_before(format->order, &fence, bound);
}

uint32_t segment_find_block(const struct segment *segment, const uint8_t *index,
                            const struct run_format *format, const struct bound *bound)
{
    const struct fence_span span = prefix_narrow(format->order, index, segment->block_count,
                                                 segment->shared_size, &segment->first, bound);
    size_t before = 0;
    PARTITION_POINT(before, span.end - span.first,
                    fence_is_before(segment, index, span.first + before, format, bound));
    return (uint32_t)size_max(span.first + before, 1) - 1;
}

uint32_t segment_block_before(const struct segment *segment, const uint8_t *index, uint32_t offset)
{
    size_t after = 0;
    PARTITION_POINT(after, segment->block_count,
                    segment_block_offset(segment, index, after) < offset);
    return after > 0 ? segment_block_offset(segment, index, after - 1) : 0;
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
           builder->pairs.size / SEGMENT_PAIR_SIZE >= SEGMENT_BLOCKS_MAX ||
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

/* Also gives the fence's own bytes. */
static sill_address fence_of(const struct segment_builder *builder, const struct run_format *format,
                             size_t block, sill_bytes *bytes)
{
    struct reader reader = reader_of(buffer_bytes(&builder->fences));
    read_bytes(&reader, load_le32(builder->pairs.data + block * SEGMENT_PAIR_SIZE + 4));
    const uint8_t *start = reader.at;
    struct record fence;
    record_read(&reader, format->time_base, &fence);
    *bytes = (sill_bytes){start, (size_t)(reader.at - start)};
    return fence.address;
}

/* Returns how many bytes the fences share. The pack has the room. */
static size_t put_index(const struct segment_builder *builder, const struct run_format *format,
                        struct buffer *pack, sill_bytes *first_fence)
{
    const size_t count = builder->pairs.size / SEGMENT_PAIR_SIZE;
    sill_bytes bytes;
    const sill_address first = fence_of(builder, format, 0, first_fence);
    const sill_address last = fence_of(builder, format, count - 1, &bytes);
    const size_t shared = prefix_shared(format->order, &first, &last, PREFIX_SHARED_MAX);
    for (size_t block = 0; block < count; block++) {
        const sill_address fence = fence_of(builder, format, block, &bytes);
        buffer_put_fixed(pack, prefix_abbreviate(format->order, &fence, shared), ABBREVIATION_SIZE);
    }
    buffer_put(pack, buffer_bytes(&builder->pairs));
    buffer_put(pack, buffer_bytes(&builder->fences));
    return shared;
}

sill_status segment_builder_finish(struct segment_builder *builder, struct buffer *pack,
                                   const struct run_format *format, uint64_t pack_position,
                                   struct buffer *table, sill_error *error)
{
    const size_t block_count = builder->pairs.size / SEGMENT_PAIR_SIZE;
    const size_t index_start = pack->size;
    const size_t index_end =
        index_start + block_count * INDEX_BYTES_PER_BLOCK + builder->fences.size;
    const size_t filter_start =
        size_round_up(index_end + PACK_MISALIGNMENT, FILTER_LINE_SIZE) - PACK_MISALIGNMENT;
    const size_t filter_bytes = filter_size(builder->hash_count);
    TRY(buffer_reserve(pack, filter_start + filter_bytes, error));
    sill_bytes first_fence;
    const size_t shared = put_index(builder, format, pack, &first_fence);
    pack->size = filter_start + filter_bytes;
    memset(pack->data + index_end, 0, pack->size - index_end);
    for (size_t i = 0; i < builder->hash_count; i++) {
        const uint64_t hash = builder->hashes[i];
        filter_line_add(pack->data + filter_start + filter_line_offset(hash, filter_bytes), hash);
    }
    for (size_t line = filter_start; line < pack->size; line += FILTER_LINE_SIZE) {
        filter_line_seal(pack->data + line);
    }

    buffer_put_varint(table, pack_position + builder->start);
    buffer_put_varint(table, block_count);
    buffer_put_varint(table, shared);
    buffer_put_varint(table, index_start - builder->start);
    buffer_put_varint(table, filter_start - index_start);
    buffer_put_varint(table, filter_bytes);
    buffer_put_fixed(table, checksum(pack->data + index_start, pack->size - index_start), 8);
    buffer_put(table, first_fence);
    builder->pairs.size = 0;
    builder->fences.size = 0;
    builder->hash_count = 0;
    return buffer_status(table, error);
}
