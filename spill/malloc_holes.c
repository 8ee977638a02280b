#include "spill/malloc_holes.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"

void malloc_holes_init(struct malloc_holes *holes)
{
    *holes = (struct malloc_holes){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

static void free_holes(struct malloc_holes *holes, size_t index)
{
    for (size_t i = 0; i < HOLES_PER_THREAD; i++) {
        free(holes->held[index].holes[i]);
    }
    ARRAY_REMOVE(holes->held, holes->count, index, 1);
}

void malloc_holes_destroy(struct malloc_holes *holes)
{
    while (holes->count > 0) {
        free_holes(holes, holes->count - 1);
    }
    pthread_mutex_destroy(&holes->mutex);
}

void malloc_holes_release(struct malloc_holes *holes)
{
    pthread_mutex_lock(&holes->mutex);
    for (size_t i = holes->count; i-- > 0;) {
        if (pthread_equal(holes->held[i].thread, pthread_self())) {
            free_holes(holes, i);
        }
    }
    pthread_mutex_unlock(&holes->mutex);
}

static void *hold_hole(size_t size)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *hole = malloc(size);
    if (hole != NULL) {
        const size_t lead = size_round_up((uintptr_t)hole, page_size) - (uintptr_t)hole;
        (void)madvise(hole + lead, size - page_size, MADV_DONTNEED);
    }
    return hole;
}

void malloc_holes_hold(struct malloc_holes *holes)
{
    struct held_holes held = {.thread = pthread_self()};
    for (size_t i = 0; i < HOLES_PER_THREAD; i++) {
        held.holes[i] = hold_hole((i + 1) * MIB);
    }
    pthread_mutex_lock(&holes->mutex);
    if (holes->count == HOLE_THREADS_MAX) {
        free_holes(holes, 0);
    }
    holes->held[holes->count++] = held;
    pthread_mutex_unlock(&holes->mutex);
}
