/* One run of the model test: a store, and beside it all that the store should hold. */
#ifndef TESTS_STORE_MODEL_WORLD_H
#define TESTS_STORE_MODEL_WORLD_H

#include "store/model/compare.h"
#include "store/model/generate.h"

enum {
    TABLES = TABLE_KINDS,
    CURSORS = 2,
    VIEWS = 3,
    BEGUN_MAX = 3,
    KEPT_MAX = 12
};

/* By index, which is also the order of the names. */
extern const char *const table_names[TABLES];

struct snapshot {
    struct reference tables[TABLES];
};

struct saved {
    int64_t id;
    sill_bytes metadata;
    struct snapshot state;
    sill_checkpoint *handle; /* Until it finishes. */
    uint64_t token;          /* From then on. */
    bool superseded;         /* By a restore of an earlier one: it goes with the next finish. */
};

struct frozen {
    sill_view *view; /* NULL while the slot is free. */
    struct snapshot state;
};

struct paused_scan {
    uint64_t table_birth; /* 0 while the slot is free. */
    struct cursor cursor;
};

struct world {
    struct generator generator;
    struct fixture fixture;

    struct snapshot live;
    sill_table *handles[TABLES]; /* NULL until this opening of the store has seen the table. */
    uint64_t births;
    size_t chosen; /* The table that the present step works on. */

    struct paused_scan scans[TABLES][CURSORS];
    struct frozen views[VIEWS];
    struct saved begun[BEGUN_MAX];
    size_t begun_count;
    struct saved kept[KEPT_MAX]; /* By id. */
    size_t kept_count;
    int64_t current_id; /* -1 without a checkpoint. */
};

/* Makes the store and its tables. The world takes over `pool`. */
void world_open(struct world *world, uint64_t seed, sill_pool *pool);
void world_close(struct world *world);

/* Makes the chosen table, with random options, unless it exists. */
void world_ensure_table(struct world *world);
/* Ends what dies with the store: the handles of tables, views and begun checkpoints. */
void world_close_store(struct world *world);
/* Goes back to `state`, as the store just has, and checks that the two agree. */
void world_return_to(struct world *world, const struct snapshot *state);

struct snapshot snapshot_copy(const struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);
/* The store must have these tables, with these contents, and no others. */
void snapshot_compare(const struct snapshot *snapshot, sill_store *store);

/* Opens a table that exists, and gives it its combiner. */
sill_table *bind_table(sill_store *store, size_t index, const struct reference *reference);

static inline sill_table *chosen_table(struct world *world)
{
    return world->handles[world->chosen];
}

static inline struct reference *chosen_reference(struct world *world)
{
    return &world->live.tables[world->chosen];
}

#endif
