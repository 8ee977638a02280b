/* A segment: about 200 KiB of a run, with its own index and filter, so that neither a writer nor a
 * reader ever holds more than a segment's worth of them. It lies within one pack:
 *
 *   blocks
 *   index    for each block a u32 abbreviation (spill/prefix.h); for each block a u32 offset in the
 *            segment and a u32 offset among the fences; the fences; zeros that align the filter
 *   filter
 *
 * A segment table lists the segments of one part of a run. For each:
 *
 *   varint  position, block count, the bytes that its fences share, and the sizes
 * of the blocks, the index and the filter
 *   u64     XXH3-64 of the index and the filter
 *   ...     its fence */
#ifndef SPILL_SEGMENT_H
#define SPILL_SEGMENT_H

#include "spill/prefix.h"
#include "spill/record.h"

enum {
    SEGMENT_PAIR_SIZE = 8
};

/* How a run's records are ordered and coded. */
struct run_format {
    enum order order;
    int64_t time_base;   /* The first time of its bucket. */
    uint64_t table_hash; /* Of its table's name. */
};

struct segment {
    sill_address first;
    uint64_t first_item;
    uint64_t position;
    uint64_t stamp; /* Of its first block. The others' follow by their offsets. */
    uint64_t file_offset;
    uint64_t checksum;
    uint32_t block_count;
    uint32_t shared_size;
    uint32_t blocks_size;
    uint32_t index_size;
    uint32_t filter_size;
    bool checked; /* The checksum has been found right. */
};

/* Reads one entry of a segment table; `first` borrows its bytes. False if it is malformed. */
bool segment_read(struct reader *table, const struct run_format *format, struct segment *segment);

static inline void segment_prefetch_index(const struct segment *segment, const uint8_t *index)
{
    prefetch_range(index, (size_t)segment->block_count * ABBREVIATION_SIZE);
}

/* Where the index has the block's two offsets. */
static inline const uint8_t *segment_block_pair(const struct segment *segment, const uint8_t *index,
                                                size_t block)
{
    return index + (size_t)segment->block_count * ABBREVIATION_SIZE + block * SEGMENT_PAIR_SIZE;
}

static inline uint32_t segment_block_offset(const struct segment *segment, const uint8_t *index,
                                            size_t block)
{
    return load_le32(segment_block_pair(segment, index, block));
}

/* These trust an index no further than its bounds. The number of the last block that starts before
 * the bound, or else 0. */
uint32_t segment_find_block(const struct segment *segment, const uint8_t *index,
                            const struct run_format *format, const struct bound *bound);
/* The start of the last block that starts before `offset`. */
uint32_t segment_block_before(const struct segment *segment, const uint8_t *index, uint32_t offset);

/* Appends blocks to a pack as they fill, and then the index and the filter. */
struct segment_builder {
    struct buffer pairs;
    struct buffer fences;
    uint64_t *hashes;
    size_t hash_count;
    size_t hash_capacity;
    size_t start; /* In the pack. */
};

void segment_builder_init(struct segment_builder *builder, struct heap *heap);
void segment_builder_free(struct segment_builder *builder);

static inline bool segment_builder_is_empty(const struct segment_builder *builder)
{
    return builder->pairs.size == 0;
}
bool segment_builder_is_full(const struct segment_builder *builder, const struct buffer *pack);

/* Notes the block that will next be appended to `pack`, and gives its fence. */
sill_status segment_builder_start_block(struct segment_builder *builder, const struct buffer *pack,
                                        const struct run_format *format, const sill_address *first,
                                        uint64_t first_item, sill_bytes *fence, sill_error *error);

static inline sill_status segment_builder_add_key(struct segment_builder *builder, uint64_t hash,
                                                  sill_error *error)
{
    if (builder->hash_count > 0 && builder->hashes[builder->hash_count - 1] == hash) {
        return SILL_OK;
    }
    if (!ARRAY_RESERVE(builder->pairs.heap, builder->hashes, builder->hash_capacity,
                       builder->hash_count + 1)) {
        return error_no_memory(error);
    }
    builder->hashes[builder->hash_count++] = hash;
    return SILL_OK;
}

/* Ends the segment in the pack at `pack_position`, and appends its entry to `table`. */
sill_status segment_builder_finish(struct segment_builder *builder, struct buffer *pack,
                                   const struct run_format *format, uint64_t pack_position,
                                   struct buffer *table, sill_error *error);

#endif
