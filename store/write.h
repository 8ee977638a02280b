/* Writing to buckets that have an active table, under the store's lock. */
#ifndef STORE_WRITE_H
#define STORE_WRITE_H

#include "store/floor.h"
#include "store/upkeep.h"

enum {
    WRITTEN_BUCKETS_MAX = 64
};

/* The buckets of one table that a series of writes has reached. Each has `written` set. */
struct written {
    size_t count;
    struct bucket *buckets[WRITTEN_BUCKETS_MAX];
};

/* Before each write. */
static inline void written_add(struct written *written, sill_table *table, struct bucket *bucket)
{
    if (!bucket->written) {
        store_reader_note_change(&table->store->reader, table->contents.schema, bucket->number);
        bucket->written = true;
        written->buckets[written->count++] = bucket;
    }
}

/* After the last. The buckets may be gone afterwards. */
static inline void written_end(const struct written *written, sill_table *table)
{
    for (size_t i = 0; i < written->count; i++) {
        written->buckets[i]->written = false;
        upkeep_after_writes(table, written->buckets[i]);
    }
}

/* `guess` may be NULL, or an entry of the active table that is not the op's. */
ALWAYS_INLINE sill_status bucket_write(const struct bucket *bucket, const sill_op *op,
                                       uint64_t hash, struct entry *guess,
                                       const sill_combiner *combiner, sill_error *error)
{
    if (UNLIKELY(bucket->floors != NULL) && op->kind != SILL_OP_DELETE) {
        floor_lower(&bucket->floors[op->address.group], &op->address);
    }
    struct hot *active = bucket->active;
    struct entry *entry = LIKELY(guess != NULL && entry_is_at(guess, &op->address))
                              ? guess
                              : hot_find(active, &op->address, hash);
    if (op->kind == SILL_OP_MERGE && LIKELY(entry != NULL && entry_is_plain_value(entry))) {
        const size_t size = combiner->combine(combiner->context,
                                              (uint8_t *)entry + entry_place_offset(&op->address),
                                              entry->value_size, entry->value_capacity, op->value);
        if (LIKELY(size <= entry->value_capacity)) {
            entry->value_size = (uint32_t)size;
            return SILL_OK;
        }
        return hot_merge_with_room(active,
                                   &(struct hot_write){&op->address, hash, entry, op->value},
                                   combiner, size, error);
    }
    const struct hot_write write = {&op->address, hash, entry, op->value};
    switch (op->kind) {
    case SILL_OP_MERGE:
        return hot_merge(active, &write, combiner, error);
    case SILL_OP_APPEND:
        return hot_append(active, &write, error);
    case SILL_OP_DELETE:
        return hot_delete(active, &write, error);
    default:
        return hot_put(active, &write, error);
    }
}

#endif
