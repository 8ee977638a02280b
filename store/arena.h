/* Memory that is handed out piece by piece and freed all at once. A piece is named by a 32-bit
 * reference, half the size of a pointer, and never moves. */
#ifndef STORE_ARENA_H
#define STORE_ARENA_H

#include "base/array.h"

/* A reference is a chunk's index, then an offset in units of the alignment. */
enum {
    ARENA_ALIGNMENT = 8,
    ARENA_OFFSET_BITS = 18,
    ARENA_CHUNKS_MAX = 1 << 14
};

enum {
    ARENA_PREFETCH_BYTES = 768
}; /* Recycled memory is cold. */

struct arena {
    struct heap *heap;
    struct arena_chunk {
        uint8_t *data;
        size_t size;
    } * chunks;
    size_t chunk_count;
    size_t chunk_capacity;
    size_t bytes;
    size_t expected_bytes; /* It grows in larger steps up to this. */
    uint32_t next;         /* In the chunk that is being filled. */
    size_t room;
};

static inline void *arena_at(const struct arena *arena, uint32_t reference)
{
    const uint32_t offset = reference & ((1U << ARENA_OFFSET_BITS) - 1);
    return arena->chunks[reference >> ARENA_OFFSET_BITS].data + (size_t)offset * ARENA_ALIGNMENT;
}

size_t arena_chunk_size_max(const struct arena *arena);
bool arena_alloc_in_new_chunk(struct arena *arena, size_t size, uint32_t *reference);

/* `size` is a multiple of the alignment, and not 0. False if there is no memory. */
static inline bool arena_alloc(struct arena *arena, size_t size, uint32_t *reference)
{
    if (size > arena->room) {
        return arena_alloc_in_new_chunk(arena, size, reference);
    }
    *reference = arena->next;
    prefetch((const uint8_t *)arena_at(arena, arena->next) + ARENA_PREFETCH_BYTES);
    prefetch((const uint8_t *)arena_at(arena, arena->next) + ARENA_PREFETCH_BYTES +
             CACHE_LINE_BYTES);
    arena->next += (uint32_t)(size / ARENA_ALIGNMENT);
    arena->room -= size;
    return true;
}

/* Whether one more round of writes could use up its references, or overflow a 32-bit count. */
static inline bool arena_is_full(const struct arena *arena)
{
    return arena->chunk_count > ARENA_CHUNKS_MAX - 256 || arena->bytes > 2048 * MIB;
}

void arena_free(struct arena *arena);

#endif
