/* A writable LMDB environment takes 1 MiB and 2 MiB from malloc, and clears the second. Once freed
 * they stay resident, small allocations move in, and the next file takes 3 MiB more: the process
 * grows past any budget. So a thread that closes an environment at once asks for as much again,
 * which gets it those same holes, and holds them until its next environment needs them.
 *
 * Faulting their pages in again costs a tenth of a spill, so they stay resident as long as they and
 * the open environments are two at most. With another malloc this may do nothing, but no harm. */
#ifndef SPILL_MALLOC_HOLES_H
#define SPILL_MALLOC_HOLES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    HOLE_THREADS_MAX = 8,
    HOLES_PER_THREAD = 2
};

struct malloc_holes {
    pthread_mutex_t mutex;
    size_t open_environments;
    size_t count;
    struct held_holes {
        pthread_t thread; /* Each has its own arena. */
        void *holes[HOLES_PER_THREAD];
        bool is_resident;
    } held[HOLE_THREADS_MAX]; /* The oldest first. */
};

void malloc_holes_init(struct malloc_holes *holes);
void malloc_holes_destroy(struct malloc_holes *holes);

/* In pairs: just before this thread opens a writable environment, and just after it closes it. */
void malloc_holes_release(struct malloc_holes *holes);
void malloc_holes_hold(struct malloc_holes *holes);

#endif
