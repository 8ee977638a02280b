#include "collections/history.h"

#include <stdlib.h>

static void *saved_model(const struct history *history, int64_t id)
{
    return history->saved_models + (size_t)(id % HISTORY_KEPT_MAX) * history->model_size;
}

static void save(struct history *history)
{
    const int64_t id = ++history->current_id;
    checkpoint(history->fixture.store, id);
    memcpy(saved_model(history, id), history->model, history->model_size);
    if (id - history->oldest_id == HISTORY_KEPT_MAX || history_below(history, 4) == 0) {
        history->oldest_id += id > history->oldest_id;
        OK(sill_store_commit(history->fixture.store, history->oldest_id, &test_error));
    }
}

void history_begin(struct history *history, int setup)
{
    struct fixture *fixture = &history->fixture;
    fixture->directory = test_directory();
    fixture->pool = open_pool(setup == 2 ? 256 * MIB : MIB, setup == 1 ? 0 : SILL_POOL_NO_WORKERS);
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = HISTORY_GROUPS;
    OK(sill_store_open(fixture->pool, fixture->directory, &options, &fixture->store, &test_error));
    history->saved_models = calloc(HISTORY_KEPT_MAX, history->model_size);
    REQUIRE(history->saved_models != NULL, "no memory for the saved models");
    history->oldest_id = 0;
    history->current_id = -1;
    history->open(history);
    save(history);
}

bool history_disturb(struct history *history)
{
    const uint64_t roll = history_below(history, 1000);
    if (roll < 6) {
        OK(sill_store_spill(history->fixture.store, &test_error));
    } else if (roll < 12) {
        save(history);
    } else if (roll < 14) {
        const uint64_t kept = (uint64_t)(history->current_id - history->oldest_id + 1);
        history->current_id = history->oldest_id + (int64_t)history_below(history, kept);
        restore(history->fixture.store, history->current_id);
    } else if (roll < 16) {
        history->close(history);
        fixture_reopen(&history->fixture);
        history->open(history);
    }
    const bool set_back = roll >= 12 && roll < 16;
    if (set_back) {
        memcpy(history->model, saved_model(history, history->current_id), history->model_size);
    }
    return set_back;
}

void history_end(struct history *history)
{
    history->close(history);
    fixture_close(&history->fixture);
    free(history->saved_models);
}

uint64_t history_below(struct history *history, uint64_t bound)
{
    return test_random_below(&history->random, bound);
}

sill_bytes history_key(struct history *history)
{
    static const sill_bytes keys[] = {
        {NULL, 0},    {"\0", 1}, {"\0\0", 2}, {"\0\1", 2},     {"\0\377", 2},
        {"\1", 1},    {"a", 1},  {"a\0", 2},  {"a\0\1b", 4},   {"ab", 2},
        {"a\377", 2}, {"b", 1},  {"\377", 1}, {"\377\377", 2},
    };
    return keys[history_below(history, COUNT_OF(keys))];
}

sill_span history_span(struct history *history)
{
    sill_span span = {.from = history_key(history)};
    span.to = history_below(history, 2) == 0 ? span.from : history_key(history);
    span.kind = (uint32_t)history_below(history, SILL_SPAN_PREFIX + 1);
    return span;
}

sill_bytes history_value(struct history *history)
{
    if (history_below(history, 12) > 0) {
        return history_key(history);
    }
    const uint64_t seed = test_random(&history->random);
    return test_noise(seed, history_below(history, seed % 8 == 0 ? 200 * KIB : 4 * KIB));
}

int bytes_order(sill_bytes left, sill_bytes right)
{
    const size_t common = left.size < right.size ? left.size : right.size;
    const int order = common > 0 ? memcmp(left.data, right.data, common) : 0;
    return order != 0 ? order : (left.size > right.size) - (left.size < right.size);
}

bool span_holds(sill_span span, sill_bytes key)
{
    if (bytes_order(key, span.from) < 0) {
        return false;
    }
    if (span.kind == SILL_SPAN_PREFIX && key.size > span.to.size) {
        key.size = span.to.size;
    }
    const int order = bytes_order(key, span.to);
    return span.kind == SILL_SPAN_OPEN || order < 0 ||
           (order == 0 && span.kind != SILL_SPAN_BEFORE);
}
