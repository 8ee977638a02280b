#include "spill/stretch.h"

#include "spill/block.h"

/* Waking a thread costs about as much as decoding a block. So it is done for several stretches, and
 * a thread that expects to be needed within some microseconds spins. It must not yield: on a busy
 * machine that gives away milliseconds. */
enum {
    STRETCHES_PER_WAKE = 6,
    STRETCHES_PER_TURN = 32,
    SPINS_MAX = 2000
};

void stretch_queue_init(struct stretch_queue *queue, void (*wake_worker)(void *), void *context)
{
    *queue = (struct stretch_queue){.mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                                    .decoded = PTHREAD_COND_INITIALIZER,
                                    .wake_worker = wake_worker,
                                    .context = context};
    list_init(&queue->waiting);
}

void stretch_queue_destroy(struct stretch_queue *queue)
{
    pthread_cond_destroy(&queue->decoded);
    pthread_mutex_destroy(&queue->mutex);
}

static void decode(struct stretch *stretch)
{
    uint8_t bytes[STRETCH_SIZE_MAX];
    struct buffer *records = &stretch->records;
    const bool read =
        run_file_read(stretch->file, stretch->file_offset, stretch->size, bytes, NULL) == SILL_OK;
    const size_t size = read ? stretch->size : 0;
    records->size = 0;
    for (stretch->size = 0; stretch->size + BLOCK_HEADER_SIZE <= size;) {
        const sill_bytes block = {bytes + stretch->size, block_size(bytes + stretch->size)};
        if (block.size > size - stretch->size ||
            block_records_size(block.data) > records->capacity - records->size ||
            block_read(block, stretch->stamp + stretch->size, records, NULL) != SILL_OK) {
            return;
        }
        stretch->size += block.size;
    }
}

static void take(struct stretch_queue *queue, struct stretch *stretch)
{
    list_remove(&stretch->link);
    queue->waiting_count--;
}

/* Under the queue's mutex. NULL if none has come after a while. */
static struct stretch *await_stretch(struct stretch_queue *queue)
{
    if (queue->waiting_count == 0) {
        pthread_mutex_unlock(&queue->mutex);
        for (int i = 0; i < SPINS_MAX && queue->waiting_count == 0; i++) {
            spin_pause();
        }
        pthread_mutex_lock(&queue->mutex);
    }
    return queue->waiting_count > 0 ? CONTAINER_OF(queue->waiting.next, struct stretch, link)
                                    : NULL;
}

bool stretch_queue_serve(struct stretch_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->servers++;
    int left = STRETCHES_PER_TURN;
    for (struct stretch *stretch; left > 0 && (stretch = await_stretch(queue)) != NULL; left--) {
        take(queue, stretch);
        stretch->state = STRETCH_DECODING;
        pthread_mutex_unlock(&queue->mutex);
        decode(stretch);
        pthread_mutex_lock(&queue->mutex);
        stretch->state = STRETCH_IDLE;
        pthread_cond_broadcast(&queue->decoded);
    }
    queue->servers--;
    pthread_mutex_unlock(&queue->mutex);
    return left == 0;
}

void stretch_submit(struct stretch_queue *queue, struct stretch *stretch)
{
    list_init(&stretch->link);
    pthread_mutex_lock(&queue->mutex);
    stretch->state = STRETCH_WAITING;
    list_move_last(&queue->waiting, &stretch->link);
    const bool wakes = ++queue->waiting_count % STRETCHES_PER_WAKE == 0 && queue->servers == 0;
    pthread_mutex_unlock(&queue->mutex);
    if (wakes) {
        queue->wake_worker(queue->context);
    }
}

/* Returns whether it is still to be decoded. */
static bool take_back(struct stretch_queue *queue, struct stretch *stretch)
{
    for (int i = 0; i < SPINS_MAX && stretch->state == STRETCH_DECODING; i++) {
        spin_pause();
    }
    pthread_mutex_lock(&queue->mutex);
    while (stretch->state == STRETCH_DECODING) {
        pthread_cond_wait(&queue->decoded, &queue->mutex);
    }
    const bool waiting = stretch->state == STRETCH_WAITING;
    if (waiting) {
        take(queue, stretch);
        stretch->state = STRETCH_IDLE;
    }
    pthread_mutex_unlock(&queue->mutex);
    return waiting;
}

void stretch_collect(struct stretch_queue *queue, struct stretch *stretch)
{
    if (take_back(queue, stretch)) {
        decode(stretch);
    }
}

void stretch_cancel(struct stretch_queue *queue, struct stretch *stretch)
{
    (void)take_back(queue, stretch);
}
