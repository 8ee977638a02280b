/* What a small store should hold, as plain values that can be copied. */
#ifndef TESTS_FAULTS_MODEL_H
#define TESTS_FAULTS_MODEL_H

#include "faults/sweep.h"

enum table_index {
    VALUES, /* Counted. */
    LISTS,
    FOLDED,
    UNFOLDED, /* Its combiner is not thread-safe. */
    TIMERS,   /* Time-major. */
    TABLES
};

enum {
    GROUPS = 4,
    KEYS = 8,
    TIMES = 4,
    ITEMS_MAX = 7,
    KEPT_MAX = 8,
    LARGE = 0x8000, /* In an item's number: it takes a block and a mapping of its own. */
};

/* An entry, as the numbers of the items or partial results that it is made of. */
struct cell {
    uint16_t count;
    uint16_t items[ITEMS_MAX];
};

struct table_state {
    bool exists;
    uint16_t metadata; /* An item. */
    int64_t horizon;
    uint32_t
        groups_left_out; /* So many of the last are not the store's, and cannot be asked for. */
    struct cell cells[TIMES][KEYS];
};

struct state {
    struct table_state tables[TABLES];
};

struct kept_state {
    int64_t id; /* Its metadata is the item of this number. */
    struct state state;
};

struct history {
    struct kept_state kept[KEPT_MAX]; /* By id. */
    size_t count;
    int64_t current_id; /* -1 if there is none. */
};

/* What reads fill, so that a failure leaves nothing to be freed. */
struct scratch {
    sill_page page;
    sill_buffer bookmark;
    sill_buffer value;
};
void scratch_free(struct scratch *scratch);

/* Item 0 is empty. */
sill_bytes item_bytes(uint16_t item);
sill_address cell_address(int64_t time, size_t key);
const char *table_name(enum table_index index);
sill_rule table_rule(enum table_index index);
/* Makes it if there is none. */
sill_status table_open(sill_store *store, enum table_index index, sill_table **table);

bool cell_equals(const struct cell *cell, sill_bytes value);
bool owns_key(const struct table_state *table, size_t key);
void state_keep_first_groups(struct state *state, uint32_t count);

void history_add(struct history *history, int64_t id, const struct state *state);
void history_commit(struct history *history, int64_t id);
/* Empty if there is no checkpoint. */
const struct state *history_current(const struct history *history);

#endif
