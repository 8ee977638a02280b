/* The model of a store's directory: its kept checkpoints, and how each call changes them. */
#ifndef TESTS_POWER_SHELF_H
#define TESTS_POWER_SHELF_H

#include "power/contents.h"

enum {
    SAVED_MAX = 8
};

struct saved {
    int64_t id;
    uint64_t sequence;               /* Rises in the order of their beginning. */
    const struct contents *contents; /* Never shared by two checkpoints, only by exported copies. */
};

struct shelf {
    enum {
        SHELF_NO_STORE,
        SHELF_UNFINISHED, /* The target of a transfer, which refuses to open. */
        SHELF_STORE
    } kind;
    sill_groups groups;
    uint32_t count;
    const struct contents *current;
    struct saved saved[SAVED_MAX]; /* By sequence. */
};

/* NULL if there is none. */
const struct saved *shelf_current(const struct shelf *shelf);
uint64_t shelf_last_sequence(const struct shelf *shelf);
bool shelf_equals(const struct shelf *left, const struct shelf *right);

struct shelf shelf_after_finish(struct shelf shelf, struct saved saved, bool keeps_forks);
struct shelf shelf_after_commit(struct shelf shelf, int64_t id);
struct shelf shelf_after_transfer(struct shelf shelf, sill_groups groups, struct saved saved);

#endif
