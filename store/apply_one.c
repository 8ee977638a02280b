/* The calls that run one op. A plain get takes a short way here, and so does a plain write to a
 * bucket with room, unless the backlog takes it. The rest go as a batch of one. */
#include "base/options.h"
#include "store/backlog.h"
#include "store/disk_cap.h"
#include "store/lookup.h"
#include "store/reclaim.h"
#include "store/upkeep.h"
#include "store/write.h"

enum {
    LAYERS_PREFETCHED = 4
};

static sill_status apply_as_batch(sill_table *table, sill_op *op, sill_error *error)
{
    TRY(sill_table_apply(table, op, 1, NULL, error));
    return op->status;
}

/* Under the lock, which it ends. */
static sill_status write_now(sill_table *table, sill_op *op, sill_error *error)
{
    sill_store *store = table->store;
    const struct schema *schema = table->contents.schema;
    struct bucket *bucket = bucket_ready_for(table, op); /* A table that is gone has none. */
    const struct op_rules rules =
        bucket != NULL ? op_rules_of(table, false, true) : (struct op_rules){0};
    if (UNLIKELY(bucket == NULL || !op_is_plain(&rules, op) || hot_may_grow(bucket->active, 1) ||
                 (schema->flags & SILL_TABLE_COUNTED) != 0)) {
        store_unlock(store);
        return apply_as_batch(table, op, error);
    }
    const uint64_t hash = address_hash(&op->address, store->seed);
    struct entry *guess = hot_guess(bucket->active, hash);

    store_reader_note_change(&store->reader, schema, bucket->number);
    const sill_status status = bucket_write(bucket, op, hash, guess, rules.combiner, error);
    upkeep_after_writes(table, bucket);
    store->streak = table;
    store_unlock(store);
    reclaim_if_over(store);
    return status;
}

ALWAYS_INLINE sill_status write_one(sill_table *table, sill_op_kind kind,
                                    const sill_address *address, sill_bytes value,
                                    sill_error *error)
{
    REQUIRE_ARGUMENT(address, error);
    REQUIRE_ARGUMENT(table, error);
    sill_op op;
    op.address = *address;
    op.value = value;
    op.kind = (uint16_t)kind;
    op.flags = 0;
    sill_store *store = table->store;
    if (UNLIKELY(reclaim_is_needed(store) || disk_is_capped(store->pool))) {
        return apply_as_batch(table, &op, error);
    }
    pthread_mutex_lock(&store->mutex);
    if (store->streak != table || !backlog_take(store, &op)) {
        store_catch_up(store);
        return write_now(table, &op, error);
    }
    if (store->backlog->count < BACKLOG_WRITES_MAX) {
        pthread_mutex_unlock(&store->mutex);
        return SILL_OK;
    }
    backlog_run(store);
    store_unlock(store);
    reclaim_if_over(store);
    return SILL_OK;
}

sill_status sill_table_put(sill_table *table, const sill_address *address, sill_bytes value,
                           sill_error *error)
{
    return write_one(table, SILL_OP_PUT, address, value, error);
}

sill_status sill_table_delete(sill_table *table, const sill_address *address, sill_error *error)
{
    return write_one(table, SILL_OP_DELETE, address, (sill_bytes){NULL, 0}, error);
}

sill_status sill_table_append(sill_table *table, const sill_address *address, sill_bytes item,
                              sill_error *error)
{
    return write_one(table, SILL_OP_APPEND, address, item, error);
}

sill_status sill_table_merge(sill_table *table, const sill_address *address, sill_bytes partial,
                             sill_error *error)
{
    return write_one(table, SILL_OP_MERGE, address, partial, error);
}

static sill_status read_one(sill_table *table, const sill_address *address, sill_buffer *value,
                            sill_error *error)
{
    const sill_op op = {.address = *address, .kind = SILL_OP_GET};
    const struct op_rules rules = op_rules_of(table, true, false);
    TRY(op_is_plain(&rules, &op) ? SILL_OK : op_check(table, true, &op, error));
    struct bucket *bucket = contents_find_bucket(&table->contents, address->time);
    if (bucket == NULL || table_has_purged(table, address)) {
        return lookup_miss(table);
    }
    const uint64_t hash = address_hash(address, table->store->seed);
    for (size_t level = bucket->layer_count + 1;
         level-- > 0 && bucket->layer_count - level < LAYERS_PREFETCHED;) {
        if (bucket_hot_at(bucket, level) != NULL) {
            hot_prefetch_line(bucket_hot_at(bucket, level), hash);
        }
    }
    sill_bytes found;
    const sill_status status = lookup(table, bucket, address, hash, NULL, &found, error);
    return status == SILL_OK ? caller_buffer_append(value, found, error) : status;
}

sill_status sill_table_get(sill_table *table, const sill_address *address, sill_buffer *value,
                           sill_error *error)
{
    REQUIRE_ARGUMENT(value, error);
    value->size = 0;
    REQUIRE_ARGUMENT(address, error);
    TRY(table_lock_for_reading(table, error));
    return table_end_reading(table, read_one(table, address, value, error), error);
}
