/* Table handles, and the store's list of them. */
#ifndef STORE_TABLE_H
#define STORE_TABLE_H

#include "store/bucket.h"

struct sill_table {
    sill_store *store;
    const char *name;
    bool in_snapshot;
    struct contents contents;

    /* In a live handle. The combiner outlasts drops and restores, and serves every schema of that
     * table that names it. */
    sill_combiner combiner;
    struct schema *bound_schema;
    unsigned combiner_jobs;
    bool is_claimed;
};

/* NULL unless the table combines, and has been given its combiner. */
static inline const sill_combiner *schema_combiner(const struct schema *schema)
{
    const sill_table *owner = schema->owner;
    const bool bound = schema->rule == SILL_RULE_COMBINE && owner->bound_schema != NULL &&
                       owner->bound_schema->combiner_hash == schema->combiner_hash;
    return bound ? &owner->combiner : NULL;
}

/* Lists, and the partial results of a raw table. */
static inline bool schema_reads_as_list(const struct schema *schema)
{
    return schema->rule != SILL_RULE_REPLACE && schema_combiner(schema) == NULL;
}

/* The horizon of one owned group, and the stretch of groups that have it. */
static inline struct share table_horizon_share(const sill_table *table, uint32_t group)
{
    return shares_find(blob_bytes(table->contents.horizons), table->store->groups.owned, group);
}

static inline bool table_has_purged(const sill_table *table, const sill_address *address)
{
    const struct contents *contents = &table->contents;
    return address->time < contents->highest_horizon &&
           address->time <
               share_horizon(table_horizon_share(table, address->group), contents->horizon);
}

/* Each takes the store's lock, and keeps it only on success. */
sill_status table_lock_for_reading(sill_table *table, sill_error *error);
sill_status table_lock_for_writing(sill_table *table, sill_error *error);
/* As for writing, but also after a failed sync: giving space back must always work. */
sill_status table_lock_for_deleting(sill_table *table, sill_error *error);
/* Unlocks, and gives back the memory that the reading took if it is needed. */
sill_status table_end_reading(sill_table *table, sill_status status, sill_error *error);

/* The rest need the lock. */
sill_status table_check_writable(const sill_table *table, sill_error *error);
sill_status table_check_address(const sill_table *table, const sill_address *address,
                                sill_error *error);

ALWAYS_INLINE bool bytes_are_within(sill_bytes bytes, size_t size_limit)
{
    return bytes.size == 0 || (bytes.size <= size_limit && bytes.data != NULL);
}

/* Whether table_check_address() would pass in a store of those groups, at a fraction of its cost.
 */
ALWAYS_INLINE bool address_is_within(const sill_address *address, sill_groups groups)
{
    return groups_hold(groups, address->group) &&
           bytes_are_within(address->key, SILL_KEY_SIZE_MAX) &&
           bytes_are_within(address->field, SILL_KEY_SIZE_MAX);
}

/* Finds the handle of that name, or makes one whose table does not exist yet. */
sill_status tables_get_handle(sill_store *store, sill_bytes name, sill_table **table,
                              sill_error *error);

void tables_free_all(sill_store *store);

#endif
