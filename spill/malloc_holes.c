#include "spill/malloc_holes.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"

enum {
    RESIDENT_MAX = 2,
    UNTOUCHED_HOLE = 0,
    CLEARED_HOLE = 1
};

static size_t hole_size(size_t index)
{
    return (index + 1) * MIB;
}

static void give_pages_back(struct held_holes *held, size_t index)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *hole = held->holes[index];
    if (hole != NULL) {
        const size_t lead = size_round_up((uintptr_t)hole, page_size) - (uintptr_t)hole;
        (void)madvise(hole + lead, hole_size(index) - page_size, MADV_DONTNEED);
    }
}

static void limit_resident(struct malloc_holes *holes)
{
    size_t resident = holes->open_environments;
    for (size_t i = holes->count; i-- > 0;) {
        struct held_holes *held = &holes->held[i];
        if (held->is_resident && ++resident > RESIDENT_MAX) {
            give_pages_back(held, CLEARED_HOLE);
            held->is_resident = false;
        }
    }
}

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
    holes->open_environments++;
    limit_resident(holes);
    pthread_mutex_unlock(&holes->mutex);
}

void malloc_holes_hold(struct malloc_holes *holes)
{
    struct held_holes held = {.thread = pthread_self(), .is_resident = true};
    for (size_t i = 0; i < HOLES_PER_THREAD; i++) {
        held.holes[i] = malloc(hole_size(i));
    }
    give_pages_back(&held, UNTOUCHED_HOLE);
    pthread_mutex_lock(&holes->mutex);
    if (holes->count == HOLE_THREADS_MAX) {
        free_holes(holes, 0);
    }
    holes->held[holes->count++] = held;
    holes->open_environments--;
    limit_resident(holes);
    pthread_mutex_unlock(&holes->mutex);
}
