/* Opening, writing and checkpointing. */
#include "state.h"

#include <stdlib.h>

static const struct {
    sill_rule rule;
    sill_op_kind write;
} by_access[] = {
    [ACCESS_SUM] = {SILL_RULE_COMBINE, SILL_OP_MERGE},
    [ACCESS_APPEND] = {SILL_RULE_APPEND, SILL_OP_APPEND},
    [ACCESS_GET_PUT] = {SILL_RULE_REPLACE, SILL_OP_PUT},
    [ACCESS_JOIN] = {SILL_RULE_APPEND, SILL_OP_APPEND},
    [ACCESS_HISTORY] = {SILL_RULE_REPLACE, SILL_OP_PUT},
    [ACCESS_SESSIONS] = {SILL_RULE_REPLACE, SILL_OP_PUT},
    [ACCESS_TIMERS] = {SILL_RULE_REPLACE, SILL_OP_PUT},
};

static size_t combine_sum(void *context, void *value, size_t size, size_t capacity,
                          sill_bytes later)
{
    (void)context;
    (void)capacity;
    workload_sum(value, later.data, size);
    return size;
}

static void open_table(struct state *state)
{
    sill_combiner sum = SILL_COMBINER_INIT;
    sum.flags = SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS;
    sum.name = "sum";
    sum.combine = combine_sum;
    sum.value_size = state->workload->value_size;

    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    if (state->workload->access != ACCESS_SESSIONS) {
        options.bucket_span = (int64_t)state->workload->window_events;
    }
    options.rule = by_access[state->workload->access].rule;
    options.combiner = options.rule == SILL_RULE_COMBINE ? &sum : NULL;
    state_check(state,
                sill_table_open(state->store, "state", &options, &state->table, &state->error));
}

static void *open_store(const struct workload *workload, const char *directory)
{
    struct state *state = calloc(1, sizeof *state);
    if (state == NULL) {
        bench_fail("out of memory");
    }
    state->workload = workload;
    for (size_t i = 0; i < BATCH_EVENTS; i++) {
        state->reads[i] = (sill_op){.kind = SILL_OP_GET, .address.key.size = KEY_SIZE};
        state->writes[i] = (sill_op){
            .kind = (uint16_t)by_access[workload->access].write,
            .address.key.size = workload_key_size(workload),
            .value.size = workload->value_size,
        };
    }
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = workload->memory_bytes;
    state_check(state, sill_pool_open(&options, &state->pool, &state->error));
    sill_store_options store_options = SILL_STORE_OPTIONS_INIT;
    store_options.group_count = workload->key_groups;
    state_check(state, sill_store_open(state->pool, directory, &store_options, &state->store,
                                       &state->error));
    if (workload->access == ACCESS_TIMERS) {
        state_check(state,
                    sill_timers_open(state->store, "timers", NULL, &state->timers, &state->error));
    } else {
        open_table(state);
    }
    if (workload->access == ACCESS_SESSIONS) {
        state_open_session_tables(state);
    }
    return state;
}

static void merge_singly(struct state *state, const struct events *batch)
{
    sill_address address = {.key.size = KEY_SIZE};
    for (size_t i = 0; i < batch->count; i++) {
        address.key.data = events_key(batch, i);
        address.time = batch->times[i];
        const sill_bytes value = {events_value(batch, i), batch->value_size};
        state_check(state, sill_table_merge(state->table, &address, value, &state->error));
    }
}

static void set_timers(struct state *state, const struct events *batch)
{
    sill_timer_op ops[BATCH_EVENTS];
    for (size_t i = 0; i < batch->count; i++) {
        ops[i] = (sill_timer_op){
            .kind = SILL_TIMER_SET,
            .timer = {.key = {events_key(batch, i), KEY_SIZE}, .time = batch->times[i]},
        };
    }
    state_check(state, sill_timers_apply(state->timers, ops, batch->count, &state->error));
}

static void write_batch(void *store, const struct events *batch)
{
    struct state *state = store;
    if (state->timers != NULL) {
        set_timers(state, batch);
        return;
    }
    if (state->workload->calls == CALLS_SINGLE) {
        merge_singly(state, batch);
        return;
    }
    const struct events events = *batch; /* A local, which the stores below cannot alias. */
    for (size_t i = 0; i < events.count; i++) {
        state->writes[i].address.key.data = events_key(&events, i);
        state->writes[i].address.time = events.times[i];
        state->writes[i].value.data = events_value(&events, i);
    }
    state_assign_groups(state, state->writes, events.count);
    if (state->workload->access == ACCESS_HISTORY) {
        for (size_t i = 0; i < events.count; i++) {
            state->writes[i].address.key.size = events_key_size(&events, i);
        }
    }
    state_check(state,
                sill_table_apply(state->table, state->writes, events.count, NULL, &state->error));
}

static void purge_window(void *store, int64_t window)
{
    struct state *state = store;
    const int64_t horizon = window + (int64_t)state->workload->window_events;
    state_check(state, sill_table_purge(state->table, horizon, &state->error));
}

static void begin_checkpoint(void *store, int64_t id)
{
    struct state *state = store;
    state_check(state, sill_checkpoint_begin(state->store, id, (sill_bytes){0}, &state->begun,
                                             &state->error));
}

static void finish_checkpoint(void *store, int64_t id)
{
    const struct state *state = store;
    sill_error error; /* Its own, since the stream goes on. */
    if (sill_checkpoint_finish(state->begun, NULL, &error) != SILL_OK ||
        sill_store_commit(state->store, id, &error) != SILL_OK) {
        bench_fail("%s: %s", state->workload->name, error.message);
    }
}

static void drain(void *store)
{
    struct state *state = store;
    state_check(state, sill_store_settle(state->store, &state->error));
}

static void close_store(void *store)
{
    struct state *state = store;
    sill_timers_close(state->timers);
    sill_timer_page_free(&state->timer_page);
    sill_page_free(&state->page);
    sill_buffer_free(&state->bookmark);
    sill_buffer_free(&state->results);
    sill_store_close(state->store);
    sill_pool_close(state->pool);
    free(state);
}

const struct adapter adapter_sill = {
    .name = "sill",
    .version = sill_version,
    .open = open_store,
    .write = write_batch,
    .read = state_read,
    .probe = state_probe,
    .fetch = state_fetch,
    .browse = state_browse,
    .scan = state_scan,
    .pop = state_pop,
    .purge = purge_window,
    .sessions = &state_session_calls,
    .begin_checkpoint = begin_checkpoint,
    .finish_checkpoint = finish_checkpoint,
    .drain = drain,
    .close = close_store,
};
