#include "store/arena.h"

enum {
    CHUNK_SIZE_MIN = 256
};

static size_t power_of_two_below(size_t size)
{
    return (size_t)1 << (63 - __builtin_clzll(size | 1));
}

size_t arena_chunk_size_max(const struct arena *arena)
{
    return size_min(power_of_two_below(arena->heap->budget_bytes / 16), HEAP_HUGE_PAGE_BYTES);
}

bool arena_alloc_in_new_chunk(struct arena *arena, size_t size, uint32_t *reference)
{
    /* Chunks grow with the arena, so that thousands of small buckets waste little. */
    const size_t expected_step =
        arena->expected_bytes / 2 >= HEAP_HUGE_PAGE_BYTES
            ? size_min(arena->expected_bytes / 2, 15 * arena->bytes) /* Soon on huge pages. */
            : size_min(arena->expected_bytes / 4, 8 * arena->bytes);
    const size_t step = size_max(arena->bytes / 2, expected_step);
    const size_t usual_size =
        size_clamp(power_of_two_below(step), CHUNK_SIZE_MIN, arena_chunk_size_max(arena));
    const bool alone = size > usual_size / 2;
    const size_t chunk_size = alone ? size : usual_size;
    if (arena->chunk_count == ARENA_CHUNKS_MAX ||
        !ARRAY_RESERVE(arena->heap, arena->chunks, arena->chunk_capacity, arena->chunk_count + 1)) {
        return false;
    }
    uint8_t *data = heap_alloc(arena->heap, chunk_size);
    if (data == NULL) {
        return false;
    }
    *reference = (uint32_t)arena->chunk_count << ARENA_OFFSET_BITS;
    arena->chunks[arena->chunk_count++] = (struct arena_chunk){data, chunk_size};
    arena->bytes += chunk_size;
    if (!alone) {
        arena->next = *reference + (uint32_t)(size / ARENA_ALIGNMENT);
        arena->room = chunk_size - size;
    }
    return true;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->chunk_count; i++) {
        heap_free(arena->heap, arena->chunks[i].data, arena->chunks[i].size);
    }
    ARRAY_FREE(arena->heap, arena->chunks, arena->chunk_capacity);
}
