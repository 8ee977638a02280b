/* Sill, with its default options apart from the budget: one table, and a bucket for each window. */
#include "adapter.h"
#include "fail.h"

#include <sill.h>

#include <stdlib.h>

struct state {
    const struct workload *workload;
    sill_pool *pool;
    sill_store *store;
    sill_table *table;
    sill_checkpoint *begun;
    sill_error error;
    sill_buffer results;
    sill_page page;
    /* Filled in once, but for what differs from event to event. */
    sill_op writes[BATCH_EVENTS];
    sill_op reads[BATCH_EVENTS];
};

static const struct {
    sill_rule rule;
    sill_op_kind write;
} by_access[] = {
    [ACCESS_SUM] = {SILL_RULE_COMBINE, SILL_OP_MERGE},
    [ACCESS_APPEND] = {SILL_RULE_APPEND, SILL_OP_APPEND},
    [ACCESS_GET_PUT] = {SILL_RULE_REPLACE, SILL_OP_PUT},
};

static void check(const struct state *state, sill_status status)
{
    if (status != SILL_OK) {
        bench_fail("%s: %s: %s", state->workload->name, sill_status_name(status),
                   state->error.message);
    }
}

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
    sum.flags = SILL_COMBINER_THREAD_SAFE;
    sum.name = "sum";
    sum.combine = combine_sum;
    sum.value_size = state->workload->value_size;

    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = (int64_t)state->workload->window_events;
    options.rule = by_access[state->workload->access].rule;
    options.combiner = options.rule == SILL_RULE_COMBINE ? &sum : NULL;
    check(state, sill_table_open(state->store, "state", &options, &state->table, &state->error));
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
            .address.key.size = KEY_SIZE,
            .value.size = workload->value_size,
        };
    }
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = workload->memory_bytes;
    check(state, sill_pool_open(&options, &state->pool, &state->error));
    check(state, sill_store_open(state->pool, directory, NULL, &state->store, &state->error));
    open_table(state);
    return state;
}

static void merge_singly(struct state *state, const struct events *batch)
{
    sill_address address = {.key.size = KEY_SIZE};
    for (size_t i = 0; i < batch->count; i++) {
        address.key.data = events_key(batch, i);
        address.time = batch->windows[i];
        const sill_bytes value = {events_value(batch, i), batch->value_size};
        check(state, sill_table_merge(state->table, &address, value, &state->error));
    }
}

static void write_batch(void *store, const struct events *batch)
{
    struct state *state = store;
    if (state->workload->calls == CALLS_SINGLE) {
        merge_singly(state, batch);
        return;
    }
    const struct events events = *batch; /* A local, which the stores below cannot alias. */
    for (size_t i = 0; i < events.count; i++) {
        state->writes[i].address.key.data = events_key(&events, i);
        state->writes[i].address.time = events.windows[i];
        state->writes[i].value.data = events_value(&events, i);
    }
    check(state, sill_table_apply(state->table, state->writes, events.count, NULL, &state->error));
}

static void read_batch(void *store, const struct events *batch, struct digest *digest)
{
    struct state *state = store;
    for (size_t i = 0; i < batch->count; i++) {
        state->reads[i].address.key.data = events_key(batch, i);
        state->reads[i].address.time = batch->windows[i];
    }
    check(state, sill_table_apply(state->table, state->reads, batch->count, &state->results,
                                  &state->error));
    for (size_t i = 0; i < batch->count; i++) {
        const sill_op *op = &state->reads[i];
        if (op->status == SILL_OK) {
            digest_add(digest, op->address.time, op->address.key.data, i, op->result.data,
                       op->result.size);
        }
    }
}

static void scan_window(void *store, int64_t window, struct digest *digest)
{
    struct state *state = store;
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.time_first = window;
    scan.range.time_last = window;
    sill_buffer token = {0};
    do {
        check(state, sill_table_scan(state->table, &scan, &token, &state->page, &state->error));
        for (size_t i = 0; i < state->page.count; i++) {
            const sill_row *row = &state->page.rows[i];
            digest_add(digest, row->address.time, row->address.key.data, row->item, row->value.data,
                       row->value.size);
        }
    } while (state->page.more);
    sill_buffer_free(&token);
}

static void purge_window(void *store, int64_t window)
{
    struct state *state = store;
    const int64_t horizon = window + (int64_t)state->workload->window_events;
    check(state, sill_table_purge(state->table, horizon, &state->error));
}

static void begin_checkpoint(void *store, int64_t id)
{
    struct state *state = store;
    check(state,
          sill_checkpoint_begin(state->store, id, (sill_bytes){0}, &state->begun, &state->error));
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
    check(state, sill_store_settle(state->store, &state->error));
}

static void close_store(void *store)
{
    struct state *state = store;
    sill_page_free(&state->page);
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
    .read = read_batch,
    .scan = scan_window,
    .purge = purge_window,
    .begin_checkpoint = begin_checkpoint,
    .finish_checkpoint = finish_checkpoint,
    .drain = drain,
    .close = close_store,
};
