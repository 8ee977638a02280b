/* The one allocator: it counts every byte against a pool's budget, and any thread may use it.
 *
 * It never refuses for the budget's sake; the pool watches the count and spills. Large blocks are
 * mapped directly, so that freeing one really lowers RSS whatever malloc would do, and some freed
 * ones are kept while the budget has room, because fresh pages cost more than filling them. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/bytes.h"

enum {
    HEAP_SPARES_MAX = 64
};
#define HEAP_HUGE_PAGE_BYTES (2 * MIB)

struct heap {
    size_t budget_bytes;
    atomic_size_t used_bytes;
    atomic_size_t peak_bytes;
    atomic_size_t reserved_bytes; /* Promised to later allocations; not yet resident. */
    atomic_size_t spare_bytes;
    pthread_mutex_t mutex; /* For the spares. */
    size_t spare_count;
    struct spare {
        void *data;
        size_t size;
    } spares[HEAP_SPARES_MAX];
};

void heap_init(struct heap *heap, size_t budget_bytes);
void heap_destroy(struct heap *heap);

/* NULL if the system refuses. Large blocks are aligned to pages. */
void *heap_alloc(struct heap *heap, size_t size);
void *heap_alloc_zeroed(struct heap *heap, size_t size);
/* `size` is what was asked for. NULL is allowed. */
void heap_free(struct heap *heap, void *data, size_t size);

/* The part of a budget that is left for the freed buffers that malloc keeps resident. */
static inline size_t heap_slack(size_t budget_bytes)
{
    return size_min(budget_bytes / 16, MIB);
}

static inline size_t heap_pressure(const struct heap *heap)
{
    return atomic_load_explicit(&heap->used_bytes, memory_order_relaxed) +
           atomic_load_explicit(&heap->reserved_bytes, memory_order_relaxed);
}

static inline bool heap_has_room(const struct heap *heap, size_t size)
{
    return heap_pressure(heap) + size <= heap->budget_bytes;
}

#endif
