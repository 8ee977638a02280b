/* What a model test does to its store between operations: spills, checkpoints, commits, restores
 * and crashes. The model is plain bytes, which are saved and brought back in step with the store.
 */
#ifndef TESTS_COLLECTIONS_HISTORY_H
#define TESTS_COLLECTIONS_HISTORY_H

#include "store/fixture.h"

enum {
    HISTORY_KEPT_MAX = 4,
    HISTORY_GROUPS = 3,
    HISTORY_SETUPS = 3 /* Tiny and large budgets, with and without a worker. */
};

struct history {
    struct fixture fixture;
    uint64_t random;
    void *model;
    size_t model_size;
    /* These open and close the handle under test. */
    void (*open)(struct history *history);
    void (*close)(struct history *history);

    int64_t oldest_id;
    int64_t current_id;
    uint8_t *saved_models; /* By id, modulo HISTORY_KEPT_MAX. */
};

/* Set all above `oldest_id` first, except the fixture. */
void history_begin(struct history *history, int setup);
/* Most calls do nothing. True if the model was set back. */
bool history_disturb(struct history *history);
void history_end(struct history *history);

uint64_t history_below(struct history *history, uint64_t bound);
/* Few enough to collide, and with the bytes and prefixes that trouble an encoding. */
sill_bytes history_key(struct history *history);
sill_span history_span(struct history *history);
/* Mostly one of those keys, and sometimes large enough to fill a tiny budget. */
sill_bytes history_value(struct history *history);

int bytes_order(sill_bytes left, sill_bytes right);
bool span_holds(sill_span span, sill_bytes key);

#endif
