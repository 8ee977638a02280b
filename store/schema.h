/* What a table was made as. Layers and snapshots keep theirs after a drop. */
#ifndef STORE_SCHEMA_H
#define STORE_SCHEMA_H

#include "recovery/manifest.h"

struct schema {
    size_t references; /* Under the store's lock. */
    struct heap *heap;
    sill_table *owner; /* The live handle of that name, which has the combiner. */
    uint32_t flags;
    sill_rule rule;
    enum order order;
    int64_t bucket_span;
    bool was_looked_up; /* Under the store's lock: a hint, and the one thing here that changes. */
    uint64_t name_hash;
    uint64_t combiner_hash;
    char combiner_name[];
};

/* From the names, flags, rule and span of `table`. NULL if there is no memory. */
struct schema *schema_new(struct heap *heap, sill_table *owner, const struct manifest_table *table);
struct schema *schema_retain(struct schema *schema);
/* NULL is allowed. */
void schema_release(struct schema *schema);

/* Inclusive, and cut to what int64_t holds. */
struct time_range {
    int64_t first;
    int64_t last;
};

int64_t schema_bucket_number(const struct schema *schema, int64_t time);
struct time_range schema_bucket_times(const struct schema *schema, int64_t number);
struct run_format schema_run_format(const struct schema *schema, int64_t number);
size_t schema_block_bytes(const struct schema *schema);

#endif
