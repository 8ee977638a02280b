/* Reading one entry through a bucket's layers, newest first, under the store's lock. */
#ifndef STORE_LOOKUP_H
#define STORE_LOOKUP_H

#include "store/merge_plan.h"
#include "store/scout.h"

/* `hash` is the address's under the store's seed. `lead` may be NULL. `value` borrows from the
 * store until its next read or write. If `value` is NULL this only says whether the entry exists,
 * for a list too. Returns SILL_OK or SILL_NOT_FOUND. */
sill_status lookup(sill_table *table, struct bucket *bucket, const sill_address *address,
                   uint64_t hash, const struct lead *lead, sill_bytes *value, sill_error *error);

/* For a read by address that finds nothing. */
static inline sill_status lookup_miss(const sill_table *table)
{
    table->store->stats.misses++;
    return SILL_NOT_FOUND;
}

static inline sill_status lookup_hit(const sill_table *table, bool used_disk)
{
    sill_store_stats *stats = &table->store->stats;
    ++*(used_disk ? &stats->disk_hits : &stats->memory_hits);
    return SILL_OK;
}

/* For a read that has gone down to `level`. */
static inline void lookup_note_probes(sill_table *table, struct bucket *bucket, size_t level)
{
    table->contents.schema->was_looked_up = true;
    if (bucket->layer_count - level > 1) {
        merge_plan_note_probes(table, bucket, bucket->layer_count - level - 1);
    }
}

#endif
