#include "faults/model.h"

#include "store/combiners.h"

enum {
    LARGE_SIZE = 70000,
    OFFSETS = 4000,
    TEXT_SIZE = OFFSETS + LARGE_SIZE
};

static const struct table_kind {
    const char *name;
    sill_rule rule;
    uint32_t flags;
    int64_t bucket_span;
    const sill_combiner *combiner;
} kinds[TABLES] = {
    [VALUES] = {"values", SILL_RULE_REPLACE, SILL_TABLE_COUNTED, 2, NULL},
    [LISTS] = {"lists", SILL_RULE_APPEND, 0, 0, NULL},
    [FOLDED] = {"folded", SILL_RULE_COMBINE, 0, TIMES, &concatenation},
    [UNFOLDED] = {"unfolded", SILL_RULE_COMBINE, 0, 0, &concatenation_on_one_thread},
    [TIMERS] = {"timers", SILL_RULE_REPLACE, SILL_TABLE_TIME_MAJOR, 2, NULL},
};

void scratch_free(struct scratch *scratch)
{
    sill_page_free(&scratch->page);
    sill_buffer_free(&scratch->bookmark);
    sill_buffer_free(&scratch->value);
}

/* Runs of letters, which compress, and which `concatenation` always appends. */
sill_bytes item_bytes(uint16_t item)
{
    static char letters[TEXT_SIZE];
    if (letters[0] == 0) {
        uint64_t random = 0;
        for (size_t i = 0; i < TEXT_SIZE; i++) {
            const bool repeats = i % (i < OFFSETS ? 4 : 256) != 0;
            letters[i] =
                (char)(repeats ? letters[i - 1] : 'a' + (int)test_random_below(&random, 26));
        }
    }
    const size_t size = (item & LARGE) != 0 ? LARGE_SIZE : 16 + item * 7U % 100;
    return (sill_bytes){&letters[item * 61U % OFFSETS], item != 0 ? size : 0};
}

sill_address cell_address(int64_t time, size_t key)
{
    return (sill_address){.key = {&"01234567"[key], 1}, .time = time, .group = key % GROUPS};
}

const char *table_name(enum table_index index)
{
    return kinds[index].name;
}

sill_rule table_rule(enum table_index index)
{
    return kinds[index].rule;
}

sill_status table_open(sill_store *store, enum table_index index, sill_table **table)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = kinds[index].rule;
    options.flags = kinds[index].flags;
    options.bucket_span = kinds[index].bucket_span;
    options.combiner = kinds[index].combiner;
    return EXPOSED(sill_table_open(store, kinds[index].name, &options, table, &test_error));
}

bool cell_equals(const struct cell *cell, sill_bytes value)
{
    size_t offset = 0;
    for (size_t i = 0; i < cell->count; i++) {
        const sill_bytes item = item_bytes(cell->items[i]);
        if (item.size > value.size - offset ||
            memcmp((const char *)value.data + offset, item.data, item.size) != 0) {
            return false;
        }
        offset += item.size;
    }
    return offset == value.size;
}

bool owns_key(const struct table_state *table, size_t key)
{
    return cell_address(0, key).group < GROUPS - table->groups_left_out;
}

void state_keep_first_groups(struct state *state, uint32_t count)
{
    for (struct table_state *table = state->tables; table < state->tables + TABLES; table++) {
        table->groups_left_out = GROUPS - count;
        for (size_t i = 0; i < TIMES * KEYS; i++) {
            if (!owns_key(table, i % KEYS)) {
                table->cells[i / KEYS][i % KEYS].count = 0;
            }
        }
    }
}

void history_add(struct history *history, int64_t id, const struct state *state)
{
    while (history->count > 0 && history->kept[history->count - 1].id > history->current_id) {
        history->count--;
    }
    REQUIRE(history->count < KEPT_MAX, "the workload keeps too many checkpoints");
    size_t index = history->count++;
    for (; index > 0 && history->kept[index - 1].id > id; index--) {
        history->kept[index] = history->kept[index - 1];
    }
    history->kept[index] = (struct kept_state){id, *state};
    history->current_id = id > history->current_id ? id : history->current_id;
}

void history_commit(struct history *history, int64_t id)
{
    while (history->count > 1 && history->kept[1].id <= id &&
           history->kept[1].id <= history->current_id) {
        history->count--;
        memmove(&history->kept[0], &history->kept[1], history->count * sizeof *history->kept);
    }
}

const struct state *history_current(const struct history *history)
{
    static const struct state empty;
    for (size_t i = 0; i < history->count; i++) {
        if (history->kept[i].id == history->current_id) {
            return &history->kept[i].state;
        }
    }
    return &empty;
}
