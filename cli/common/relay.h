/* A ring of slots between the run's thread and a helper thread. One fills them, and the other
 * empties them in the same order. The slots are the caller's; the relay says whose turn it is.
 *
 * A side that must wait sleeps until half the ring is ready for it, since waking it is dear. The
 * helper gets no signals, and what it reports is held back, so that messages keep their order. */
#ifndef CLI_RELAY_H
#define CLI_RELAY_H

#include <pthread.h>

#include "report.h"

/* Start with only the first three set. */
struct relay {
    size_t slot_count;                   /* Even. */
    enum outcome (*work)(void *context); /* The helper's side. */
    void *context;

    pthread_t thread;
    enum outcome outcome;
    struct text messages;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t filled;
    uint64_t emptied;
    bool is_draining;
    bool is_closed; /* One side has ended. */
};

/* Returns false, with nothing to end, if there is no thread to be had. */
bool relay_start(struct relay *relay);

/* Each ends the caller's side and waits for the helper. The first then gives the helper's messages
 * and outcome, and the second forgets them. */
enum outcome relay_finish(struct relay *relay);
void relay_abandon(struct relay *relay);

/* The side that fills. The waits return false once the other side has ended. */
bool relay_await_room(struct relay *relay, size_t *slot);
void relay_pass(struct relay *relay);
bool relay_drain(struct relay *relay); /* Waits until every slot is empty. */

/* The side that empties. The wait returns false once the other side has ended and nothing is left.
 */
bool relay_await_work(struct relay *relay, size_t *slot);
void relay_release(struct relay *relay);

#endif
