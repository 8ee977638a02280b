/* The model of what a store holds: a small fixed grid of entries in one table for each rule. Bytes
 * are kept as hashes, and 0 stands for none. */
#ifndef TESTS_POWER_CONTENTS_H
#define TESTS_POWER_CONTENTS_H

#include "power/common.h"

enum {
    TABLES = 3,
    GROUPS = 4,
    KEYS = 2,
    TIMES = 6
};

struct cell {
    uint64_t words[2]; /* A hash, or the value itself in the combining table. */
};

struct table_contents {
    int64_t horizon;
    uint64_t metadata;
    struct cell cells[KEYS][TIMES];
};

/* Each group stands alone, as rescaling needs. One that the store does not own is all zeros. */
struct group_contents {
    uint64_t checkpoint_metadata;
    struct table_contents tables[TABLES];
};

struct contents {
    struct group_contents groups[GROUPS];
};

/* Opens the table of that index, and makes it if there is none. */
sill_status contents_open_table(sill_store *store, size_t table, sill_table **handle);

/* Each of these makes a change at random, in the store and then in the model. */
sill_status contents_write(struct contents *contents, sill_store *store, sill_groups groups,
                           uint64_t *random);
sill_status contents_purge(struct contents *contents, sill_store *store, sill_groups groups,
                           uint64_t *random);
sill_status contents_set_metadata(struct contents *contents, sill_store *store, sill_groups groups,
                                  uint64_t *random);
/* Drops the table, if there is one, and makes it anew. */
sill_status contents_reset_table(struct contents *contents, sill_store *store, sill_groups groups,
                                 size_t table);

uint64_t contents_hash_of(sill_bytes bytes);

/* Reads the whole store. Returns true or complain(). */
bool contents_are_in(const struct contents *contents, sill_store *store);

#endif
