/* Sessions in three tables.
 *
 *     state    key                -> record, untimed
 *     lists    time = list id     -> items, so that lists of about one age share a bucket
 *     alarms   time, key          -> nothing, time-major, purged behind the watermark
 *
 * sill/windows.h is not used: it folds a session into one value, and the largest session here is
 * larger than the budget. */
#include "state.h"

#define LIST_SPANS_PER_GAP 4
#define ALARM_BUCKETS_PER_GAP 16

static int64_t alarm_span(const struct state *state)
{
    return (int64_t)state->workload->window_events / ALARM_BUCKETS_PER_GAP + 1;
}

void state_open_session_tables(struct state *state)
{
    sill_table_options lists = SILL_TABLE_OPTIONS_INIT;
    lists.rule = SILL_RULE_APPEND;
    lists.flags = SILL_TABLE_TIME_MAJOR; /* Filters and indexes then know the list ids. */
    lists.bucket_span = (int64_t)state->workload->window_events / LIST_SPANS_PER_GAP + 1;
    state_check(state,
                sill_table_open(state->store, "lists", &lists, &state->lists, &state->error));

    sill_table_options alarms = SILL_TABLE_OPTIONS_INIT;
    alarms.flags = SILL_TABLE_TIME_MAJOR;
    alarms.bucket_span = alarm_span(state);
    state_check(state,
                sill_table_open(state->store, "alarms", &alarms, &state->alarms, &state->error));
}

static void apply(struct state *state, sill_table *table, size_t count)
{
    state_check(state, sill_table_apply(table, state->ops, count, &state->results, &state->error));
}

static void load(void *store, const uint8_t *keys, size_t count, sill_bytes *records)
{
    struct state *state = store;
    for (size_t i = 0; i < count; i++) {
        state->ops[i] =
            (sill_op){.kind = SILL_OP_GET, .address.key = {keys + i * KEY_SIZE, KEY_SIZE}};
    }
    apply(state, state->table, count);
    for (size_t i = 0; i < count; i++) {
        records[i] = state->ops[i].status == SILL_OK ? state->ops[i].result : (sill_bytes){0};
    }
}

static void save(void *store, const uint8_t *keys, size_t count, const sill_bytes *records)
{
    struct state *state = store;
    for (size_t i = 0; i < count; i++) {
        state->ops[i] = (sill_op){
            .kind = records[i].size > 0 ? SILL_OP_PUT : SILL_OP_DELETE,
            .address.key = {keys + i * KEY_SIZE, KEY_SIZE},
            .value = records[i],
        };
    }
    apply(state, state->table, count);
}

static void append(void *store, const uint64_t *lists, const void *const *items, size_t count)
{
    struct state *state = store;
    for (size_t i = 0; i < count; i++) {
        state->ops[i] = (sill_op){
            .kind = SILL_OP_APPEND,
            .address.time = (int64_t)lists[i],
            .value = {items[i], state->workload->value_size},
        };
    }
    apply(state, state->lists, count);
}

static void take(void *store, const uint64_t *lists, size_t count, item_visitor *visit,
                 void *context)
{
    struct state *state = store;
    for (size_t i = 0; i < count; i++) {
        state->ops[i] = (sill_op){.kind = SILL_OP_DELETE, .address.time = (int64_t)lists[i]};
        state->requests[i] = (sill_list_request){.address = state->ops[i].address};
    }
    do {
        state_check(state, sill_table_read_lists(state->lists, state->requests, count, 0,
                                                 &state->page, &state->error));
        const sill_row *row = state->page.rows;
        for (size_t i = 0; i < count; i++) {
            for (uint32_t left = state->requests[i].row_count; left > 0; left--) {
                visit(context, i, row++->value.data);
            }
        }
    } while (state->page.more);
    apply(state, state->lists, count);
}

static void schedule(void *store, const struct alarm *alarms, size_t count)
{
    struct state *state = store;
    for (size_t i = 0; i < count; i++) {
        state->ops[i] = (sill_op){
            .kind = SILL_OP_PUT,
            .address = {.key = {alarms[i].key, KEY_SIZE}, .time = alarms[i].time},
        };
    }
    apply(state, state->alarms, count);
}

/* Alarms that have rung are not deleted: scans start after them, and their buckets go whole. */
static void pass_alarms(struct state *state, int64_t watermark)
{
    const int64_t span = alarm_span(state);
    if (watermark / span > (state->alarms_first - 1) / span) {
        state_check(state, sill_table_purge(state->alarms, watermark / span * span, &state->error));
    }
    state->alarms_first = watermark < INT64_MAX ? watermark + 1 : watermark;
    state->alarms_rung = false;
    state->bookmark.size = 0;
}

static size_t due(void *store, int64_t watermark, struct alarm alarms[BATCH_EVENTS])
{
    struct state *state = store;
    size_t count = 0;
    if (!state->alarms_rung && watermark >= state->alarms_first) {
        sill_scan scan = SILL_SCAN_INIT;
        scan.rows_max = BATCH_EVENTS;
        scan.range.time_first = state->alarms_first;
        scan.range.time_last = watermark;
        state_check(state, sill_table_scan(state->alarms, &scan, &state->bookmark, &state->page,
                                           &state->error));
        state->alarms_rung = !state->page.more;
        count = state->page.count;
    }
    for (size_t i = 0; i < count; i++) {
        alarms[i].time = state->page.rows[i].address.time;
        memcpy(alarms[i].key, state->page.rows[i].address.key.data, KEY_SIZE);
    }
    if (count == 0) {
        pass_alarms(state, watermark);
    }
    return count;
}

const struct session_calls state_session_calls = {load, save, append, take, schedule, due};
