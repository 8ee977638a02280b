/* Timers with a store of their own, as a host would keep them. */
#ifndef TESTS_TIMERS_HOST_H
#define TESTS_TIMERS_HOST_H

#include "store/fixture.h"

/* Fill in the first part, and start it. */
struct host {
    int64_t lateness;
    uint64_t memory_bytes;
    uint32_t pool_flags;
    uint32_t group_count;
    const char *directory; /* NULL for a new one. */

    sill_pool *pool;
    sill_store *store;
    sill_timers *timers;
    sill_timer_page page;
};

void host_start(struct host *host);
/* This saves nothing, so starting again is like recovering from a crash. */
void host_stop(struct host *host);

/* Fills the host's page, and returns its count. */
size_t host_fire(struct host *host, sill_clock clock, int64_t now, uint32_t timers_max);
/* The entries of all the store's tables. */
uint64_t host_entries(struct host *host);

#endif
