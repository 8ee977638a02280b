/* Stores that share out CLUSTER_GROUPS groups between them, and can be rescaled. */
#ifndef TESTS_WINDOW_CLUSTER_H
#define TESTS_WINDOW_CLUSTER_H

#include "support/support.h"

enum {
    CLUSTER_GROUPS = 8,
    CLUSTER_STORES_MAX = 3,
};

/* Where each store's groups end. The last is CLUSTER_GROUPS: {{3, 8}} is two stores. */
struct split {
    uint32_t ends[CLUSTER_STORES_MAX];
};

struct cluster {
    sill_pool *pool;
    size_t count;
    sill_store *stores[CLUSTER_STORES_MAX];
    sill_groups groups[CLUSTER_STORES_MAX];
    const char *directories[CLUSTER_STORES_MAX];
    int64_t checkpoint_id;
};

/* The pool has the smallest budget. */
struct cluster cluster_open(struct split split);
void cluster_close(struct cluster *cluster);

void cluster_checkpoint(struct cluster *cluster);
/* These two checkpoint and close the stores, so nothing may be open on them. */
void cluster_reopen(struct cluster *cluster);
void cluster_rescale(struct cluster *cluster, struct split split);

/* The index of the store that owns the group. */
size_t cluster_owner(const struct cluster *cluster, uint32_t group);
struct split random_split(size_t count, uint64_t *random);

#endif
