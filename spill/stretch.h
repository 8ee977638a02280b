/* Decoding ahead. While a long scan merges on the caller's thread, an idle worker reads, checks and
 * decompresses each cursor's next few blocks: a stretch. It is only ever a help. A stretch that no
 * worker has reached is decoded by its cursor, and one that fails simply ends early, so that the
 * cursor meets the failure itself. */
#ifndef SPILL_STRETCH_H
#define SPILL_STRETCH_H

#include "spill/run_file.h"

#define STRETCH_SIZE_MAX (48 * KIB)

struct stretch_queue {
    pthread_mutex_t mutex;
    pthread_cond_t decoded;
    struct list waiting;
    atomic_size_t waiting_count;
    unsigned servers;
    void (*wake_worker)(void *context);
    void *context;
};

enum stretch_state {
    STRETCH_IDLE,
    STRETCH_WAITING,
    STRETCH_DECODING
};

struct stretch {
    struct list link;
    _Atomic enum stretch_state state; /* Changed under the queue's mutex. */

    struct run_file *file;
    uint64_t file_offset;
    uint64_t stamp;
    size_t size;           /* How much to read; afterwards, how much of it was decoded. */
    struct buffer records; /* Of all its blocks. Its capacity is the limit. */
};

void stretch_queue_init(struct stretch_queue *queue, void (*wake_worker)(void *), void *context);
void stretch_queue_destroy(struct stretch_queue *queue);
/* Decodes stretches for a short while. Returns whether more are likely to come. */
bool stretch_queue_serve(struct stretch_queue *queue);

/* The stretch is the queue's until it is collected or cancelled. */
void stretch_submit(struct stretch_queue *queue, struct stretch *stretch);
void stretch_collect(struct stretch_queue *queue, struct stretch *stretch);
void stretch_cancel(struct stretch_queue *queue, struct stretch *stretch);

#endif
