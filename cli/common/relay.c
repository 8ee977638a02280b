#include "relay.h"

#include <signal.h>

static uint64_t full_slots(const struct relay *relay)
{
    return relay->filled - relay->emptied;
}

static void close_ring(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->is_closed = true;
    pthread_mutex_unlock(&relay->lock);
    pthread_cond_signal(&relay->changed);
}

static void *help(void *argument)
{
    struct relay *relay = argument;
    report_hold(&relay->messages);
    relay->outcome = relay->work(relay->context);
    close_ring(relay);
    return NULL;
}

static void tear_down(struct relay *relay)
{
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
}

bool relay_start(struct relay *relay)
{
    relay->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    relay->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&relay->thread, NULL, help, relay) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) {
        tear_down(relay);
    }
    return started;
}

static void join(struct relay *relay)
{
    close_ring(relay);
    pthread_join(relay->thread, NULL);
    tear_down(relay);
}

enum outcome relay_finish(struct relay *relay)
{
    join(relay);
    report_release(&relay->messages);
    return relay->outcome;
}

void relay_abandon(struct relay *relay)
{
    join(relay);
    text_free(&relay->messages);
}

/* These two hold the lock. */
static void sleep_until_at_most(struct relay *relay, uint64_t full)
{
    while (full_slots(relay) > full && !relay->is_closed) {
        pthread_cond_wait(&relay->changed, &relay->lock);
    }
}

static void sleep_until_work_has_gathered(struct relay *relay)
{
    while (full_slots(relay) < (relay->is_draining ? 1 : relay->slot_count / 2) &&
           !relay->is_closed) {
        pthread_cond_wait(&relay->changed, &relay->lock);
    }
}

bool relay_await_room(struct relay *relay, size_t *slot)
{
    pthread_mutex_lock(&relay->lock);
    if (full_slots(relay) == relay->slot_count) {
        sleep_until_at_most(relay, relay->slot_count / 2);
    }
    *slot = relay->filled % relay->slot_count;
    const bool is_open = !relay->is_closed;
    pthread_mutex_unlock(&relay->lock);
    return is_open;
}

void relay_pass(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->filled++;
    const bool wakes = full_slots(relay) == relay->slot_count / 2;
    pthread_mutex_unlock(&relay->lock);
    if (wakes) {
        pthread_cond_signal(&relay->changed);
    }
}

bool relay_drain(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->is_draining = true;
    pthread_cond_signal(&relay->changed);
    sleep_until_at_most(relay, 0);
    relay->is_draining = false;
    const bool is_open = !relay->is_closed;
    pthread_mutex_unlock(&relay->lock);
    return is_open;
}

bool relay_await_work(struct relay *relay, size_t *slot)
{
    pthread_mutex_lock(&relay->lock);
    if (full_slots(relay) == 0) {
        sleep_until_work_has_gathered(relay);
    }
    *slot = relay->emptied % relay->slot_count;
    const bool has_work = full_slots(relay) > 0;
    pthread_mutex_unlock(&relay->lock);
    return has_work;
}

void relay_release(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->emptied++;
    const bool wakes = full_slots(relay) == (relay->is_draining ? 0 : relay->slot_count / 2);
    pthread_mutex_unlock(&relay->lock);
    if (wakes) {
        pthread_cond_signal(&relay->changed);
    }
}
