/* Sill under the driver, with its default options apart from the budget. */
#ifndef BENCH_SILL_STATE_H
#define BENCH_SILL_STATE_H

#include "harness/adapter.h"

#include <sill.h>

/* What adapter_sill.open() returns. */
struct state {
    const struct workload *workload;
    sill_pool *pool;
    sill_store *store;
    sill_table *table; /* A bucket for each window; or the records of sessions. */
    sill_checkpoint *begun;
    sill_error error;
    sill_buffer results;
    sill_page page;
    sill_buffer bookmark;
    /* Filled in once, but for what differs from event to event. */
    sill_op writes[BATCH_EVENTS];
    sill_op reads[BATCH_EVENTS];
    sill_op ops[BATCH_EVENTS]; /* For any other batch. */

    sill_list_request requests[BATCH_EVENTS];

    sill_timers *timers;
    sill_timer_page timer_page;

    sill_table *lists;
    sill_table *alarms;
    int64_t alarms_first; /* The earliest time that may still have one. */
    bool alarms_rung;     /* The last page held all that were left through the watermark. */
};

static inline void state_check(const struct state *state, sill_status status)
{
    if (status != SILL_OK) {
        bench_fail("%s: %s: %s", state->workload->name, sill_status_name(status),
                   state->error.message);
    }
}

static inline void state_assign_groups(const struct state *state, sill_op *ops, size_t count)
{
    const uint32_t groups = state->workload->key_groups;
    for (size_t i = 0; groups > 0 && i < count; i++) {
        ops[i].address.group = sill_group_of_key(ops[i].address.key, groups);
    }
}

/* reads.c */
void state_read(void *store, const struct events *batch, struct digest *digest);
void state_probe(void *store, const struct events *batch, struct digest *digest);
void state_fetch(void *store, const struct events *batch, struct digest *digest);
void state_browse(void *store, const struct events *batch, struct digest *digest);
void state_scan(void *store, int64_t window, struct sink *sink);
void state_pop(void *store, int64_t watermark, struct sink *sink);

/* sessions.c */
void state_open_session_tables(struct state *state);
extern const struct session_calls state_session_calls;

#endif
