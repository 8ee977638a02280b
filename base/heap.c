#include "base/heap.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#define MAPPED_SIZE_MIN SIZE_MAX /* ASan guards only what malloc gives. */
#else
#define MAPPED_SIZE_MIN (64 * KIB)
#endif

enum {
    PAGE_BYTES = 4096,

    MALLOC_OVERHEAD_BYTES = 16
};

static size_t cost_of(size_t size)
{
    return size >= MAPPED_SIZE_MIN ? size_round_up(size, PAGE_BYTES) : size + MALLOC_OVERHEAD_BYTES;
}

void heap_init(struct heap *heap, size_t budget_bytes)
{
    *heap = (struct heap){.budget_bytes = budget_bytes, .mutex = PTHREAD_MUTEX_INITIALIZER};
}

static void *remove_spare(struct heap *heap, size_t index)
{
    const struct spare spare = heap->spares[index];
    heap->spare_count--;
    memmove(&heap->spares[index], &heap->spares[index + 1],
            (heap->spare_count - index) * sizeof spare);
    heap->spare_bytes -= spare.size;
    return spare.data;
}

static void unmap_oldest_spare(struct heap *heap)
{
    const size_t size = heap->spares[0].size;
    (void)munmap(remove_spare(heap, 0), size);
}

void heap_destroy(struct heap *heap)
{
    while (heap->spare_count > 0) {
        unmap_oldest_spare(heap);
    }
    pthread_mutex_destroy(&heap->mutex);
}

/* They stop short of it by the slack, and by as much again for the host's own buffers. */
static bool spares_exceed_budget(const struct heap *heap)
{
    const size_t spare_bytes = heap->spare_bytes;
    return spare_bytes > 0 &&
           heap->used_bytes + spare_bytes > heap->budget_bytes - 2 * heap_slack(heap->budget_bytes);
}

static void trim_spares(struct heap *heap)
{
    if (!spares_exceed_budget(heap)) {
        return;
    }
    pthread_mutex_lock(&heap->mutex);
    while (spares_exceed_budget(heap)) {
        unmap_oldest_spare(heap);
    }
    pthread_mutex_unlock(&heap->mutex);
}

static void *take_spare(struct heap *heap, size_t size)
{
    void *data = NULL;
    pthread_mutex_lock(&heap->mutex);
    for (size_t i = heap->spare_count; i-- > 0 && data == NULL;) {
        if (heap->spares[i].size == size) {
            data = remove_spare(heap, i);
        }
    }
    pthread_mutex_unlock(&heap->mutex);
    return data;
}

static void keep_spare(struct heap *heap, void *data, size_t size)
{
    pthread_mutex_lock(&heap->mutex);
    if (heap->spare_count == HEAP_SPARES_MAX) {
        unmap_oldest_spare(heap);
    }
    heap->spares[heap->spare_count++] = (struct spare){data, size};
    heap->spare_bytes += size;
    pthread_mutex_unlock(&heap->mutex);
    trim_spares(heap);
}

/* Hash tables are probed at random, so huge pages save most of their TLB misses. */
static void *map_pages(size_t size)
{
    const size_t slack = size >= HEAP_HUGE_PAGE_BYTES ? HEAP_HUGE_PAGE_BYTES : 0;
    uint8_t *data =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        return NULL;
    }
    if (slack > 0) {
        const size_t lead = size_round_up((uintptr_t)data, slack) - (uintptr_t)data;
        if (lead > 0) {
            (void)munmap(data, lead);
        }
        data += lead;
        (void)munmap(data + size, slack - lead);
        (void)madvise(data, size, MADV_HUGEPAGE);
    }
    return data;
}

static void *obtain(struct heap *heap, size_t size)
{
    void *spare = size >= MAPPED_SIZE_MIN ? take_spare(heap, cost_of(size)) : NULL;
    trim_spares(heap);
    if (size >= MAPPED_SIZE_MIN) {
        return spare != NULL ? spare : map_pages(cost_of(size));
    }
    /* Not aligned to cache lines: glibc's aligned_alloc cannot reuse a freed block of the same
     * size, and left half as much again resident. */
    return malloc(size_max(size, 1));
}

void *heap_alloc(struct heap *heap, size_t size)
{
    const size_t used = atomic_fetch_add(&heap->used_bytes, cost_of(size)) + cost_of(size);
    void *data = obtain(heap, size);
    if (data == NULL) {
        heap->used_bytes -= cost_of(size);
        return NULL;
    }
    size_t peak = heap->peak_bytes;
    while (used > peak && !atomic_compare_exchange_weak(&heap->peak_bytes, &peak, used)) {
    }
    return data;
}

void *heap_alloc_zeroed(struct heap *heap, size_t size)
{
    void *data = heap_alloc(heap, size);
    return data != NULL ? memset(data, 0, size) : NULL;
}

void heap_free(struct heap *heap, void *data, size_t size)
{
    if (data == NULL) {
        return;
    }
    heap->used_bytes -= cost_of(size);
    if (size >= MAPPED_SIZE_MIN) {
        keep_spare(heap, data, cost_of(size));
    } else {
        free(data);
    }
}
