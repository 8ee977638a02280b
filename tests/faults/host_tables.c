/* The host's steps that concern tables. */
#include "faults/host.h"

enum {
    BATCH_SIZE = 24,
    LARGE_BATCH_SIZE = 4
};

static sill_status use_table(struct host *host, enum table_index index, sill_table **table)
{
    PASS_ON(table_open(host->store, index, table));
    if (!host->live.tables[index].exists) {
        host->live.tables[index] = (struct table_state){.exists = true, .horizon = INT64_MIN};
    }
    return SILL_OK;
}

static sill_op choose_op(struct host *host, enum table_index index, size_t key, uint16_t item)
{
    static const uint16_t usual_kinds[] = {[SILL_RULE_REPLACE] = SILL_OP_PUT,
                                           [SILL_RULE_APPEND] = SILL_OP_APPEND,
                                           [SILL_RULE_COMBINE] = SILL_OP_MERGE};
    static const uint16_t rare_kinds[] = {SILL_OP_DELETE, SILL_OP_PUT, SILL_OP_PUT_IF_ABSENT};
    const int64_t time = (int64_t)test_random_below(&host->random, TIMES);
    const uint64_t dice = (item & LARGE) != 0 ? UINT64_MAX : test_random_below(&host->random, 10);
    sill_op op = {.address = cell_address(time, key), .value = item_bytes(item)};
    op.kind = dice < COUNT_OF(rare_kinds) ? rare_kinds[dice] : usual_kinds[table_rule(index)];
    op.flags = dice == COUNT_OF(rare_kinds) && index != LISTS ? SILL_OP_RETURN_OLD : 0;
    if (host->live.tables[index].cells[time][key].count > ITEMS_MAX - BATCH_SIZE / KEYS) {
        op.kind = SILL_OP_PUT;
    }
    return op;
}

static void apply_to_model(struct table_state *state, const sill_op *op, size_t key, uint16_t item)
{
    struct cell *cell = &state->cells[op->address.time][key];
    if (op->address.time < state->horizon) {
        EXPECT(SILL_EXPIRED, op->status);
        return;
    }
    if (op->kind == SILL_OP_PUT_IF_ABSENT && cell->count > 0) {
        EXPECT(SILL_EXISTS, op->status);
        return;
    }
    EXPECT(op->flags != 0 && cell->count == 0 ? SILL_NOT_FOUND : SILL_OK, op->status);
    REQUIRE(op->flags == 0 || cell_equals(cell, op->result), "an op gave a wrong old value");
    if (op->kind != SILL_OP_APPEND && op->kind != SILL_OP_MERGE) {
        cell->count = 0;
    }
    if (op->kind != SILL_OP_DELETE) {
        cell->items[cell->count++] = item;
    }
}

static sill_status write_batch(struct host *host, enum table_index index, size_t count,
                               uint16_t size_flag)
{
    sill_table *table = NULL;
    PASS_ON(use_table(host, index, &table));
    sill_op ops[BATCH_SIZE];
    uint16_t items[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        items[i] = ++host->last_item | size_flag;
        ops[i] = choose_op(host, index, i % KEYS, items[i]);
    }
    const sill_status status =
        EXPOSED(sill_table_apply(table, ops, count, &host->scratch.value, &test_error));
    size_t done = 0;
    for (; done < count && ops[done].status >= 0; done++) {
        apply_to_model(&host->live.tables[index], &ops[done], done % KEYS, items[done]);
    }
    REQUIRE((done == count) == (status == SILL_OK), "a batch gave %s after %zu of %zu ops",
            sill_status_name(status), done, count);
    for (; done < count; done++) {
        EXPECT(status, ops[done].status);
    }
    return status;
}

sill_status step_write(struct host *host)
{
    for (enum table_index index = 0; index < TABLES; index++) {
        PASS_ON(write_batch(host, index, BATCH_SIZE, 0));
    }
    return SILL_OK;
}

sill_status step_write_large(struct host *host)
{
    for (enum table_index index = 0; index < TABLES; index++) {
        PASS_ON(write_batch(host, index, LARGE_BATCH_SIZE, LARGE));
    }
    return SILL_OK;
}

static bool has_entry(sill_table *table, int64_t time, size_t key, struct scratch *scratch)
{
    const sill_bytes bytes = cell_address(time, key).key;
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.time_first = scan.range.time_last = time;
    scan.range.key = (sill_span){.from = bytes, .to = bytes, .kind = SILL_SPAN_THROUGH};
    sill_error error;
    REQUIRE(sill_table_scan(table, &scan, NULL, &scratch->page, &error) == SILL_OK, "%s",
            error.message);
    return scratch->page.count > 0;
}

/* That is a part of one bucket and, where the span is 2, the whole of another. */
sill_status step_delete_range(struct host *host)
{
    sill_range range = SILL_RANGE_ALL;
    range.time_last = TIMES - 2;
    for (enum table_index index = 0; index < TABLES; index++) {
        sill_table *table = NULL;
        PASS_ON(use_table(host, index, &table));
        const sill_status status = EXPOSED(sill_table_delete_range(table, &range, &test_error));
        for (int64_t time = 0; time <= range.time_last; time++) {
            for (size_t key = 0; key < KEYS; key++) {
                if (status == SILL_OK || !has_entry(table, time, key, &host->scratch)) {
                    host->live.tables[index].cells[time][key].count = 0;
                }
            }
        }
        PASS_ON(status);
    }
    return SILL_OK;
}

sill_status step_purge(struct host *host)
{
    for (enum table_index index = 0; index < TABLES; index++) {
        sill_table *table = NULL;
        PASS_ON(use_table(host, index, &table));
        struct table_state *state = &host->live.tables[index];
        const int64_t time = state->horizon > 0 ? state->horizon : 0;
        if (time < TIMES) {
            ATTEMPT(sill_table_hint_time(table, time + 1, &test_error));
            ATTEMPT(sill_table_purge(table, time + 1, &test_error));
            state->horizon = time + 1;
            memset(state->cells[time], 0, sizeof state->cells[time]);
        }
    }
    return SILL_OK;
}

sill_status step_set_metadata(struct host *host)
{
    const enum table_index index = (enum table_index)test_random_below(&host->random, TABLES);
    sill_table *table = NULL;
    PASS_ON(use_table(host, index, &table));
    ATTEMPT(sill_table_set_metadata(table, item_bytes(++host->last_item), &test_error));
    host->live.tables[index].metadata = host->last_item;
    return SILL_OK;
}

sill_status step_drop_table(struct host *host)
{
    const enum table_index index = (enum table_index)test_random_below(&host->random, TABLES);
    sill_table *table = NULL;
    PASS_ON(use_table(host, index, &table));
    ATTEMPT(sill_table_drop(table, &test_error));
    host->live.tables[index].exists = false;
    return SILL_OK;
}

sill_status step_spill(struct host *host)
{
    return EXPOSED(sill_store_spill(host->store, &test_error));
}

sill_status step_settle(struct host *host)
{
    return EXPOSED(sill_store_settle(host->store, &test_error));
}

sill_status step_read(struct host *host)
{
    return compare_store(host->store, &host->live, &host->scratch);
}

sill_status step_open_view(struct host *host)
{
    host->view_state = host->live;
    return EXPOSED(sill_view_open(host->store, &host->view, &test_error));
}

sill_status step_read_view(struct host *host)
{
    for (enum table_index index = 0; index < TABLES && host->view != NULL; index++) {
        const struct table_state *expected = &host->view_state.tables[index];
        sill_table *table = NULL;
        const sill_status status =
            EXPOSED(sill_view_open_table(host->view, table_name(index), &table, &test_error));
        PASS_ON(status == SILL_MISSING ? SILL_OK : status);
        EXPECT(expected->exists ? SILL_OK : SILL_MISSING, status);
        if (expected->exists) {
            PASS_ON(compare_table(table, index, expected, &host->scratch));
        }
    }
    sill_view_close(host->view);
    host->view = NULL;
    return SILL_OK;
}
