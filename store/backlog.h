/* Single writes that have been accepted and not yet made. One write waits for two cache misses in a
 * row, which only several together can overlap. So when single writes to a table follow each other,
 * they are copied here, and made when it is full or the store is next locked for anything else
 * (S6).
 *
 * A write is taken only if it cannot fail: it has been checked, and its table has the room for it
 * and for all before it. Everything here needs the store's mutex. */
#ifndef STORE_BACKLOG_H
#define STORE_BACKLOG_H

#include "store/op_check.h"

enum {
    BACKLOG_WRITES_MAX = 32,
    BACKLOG_BYTES_MAX = 4096
};

struct backlog {
    struct op_rules rules;
    size_t count;
    size_t byte_count;
    size_t arena_bytes; /* The most that the writes could take. */
    struct backlog_write {
        sill_op op;
        uint64_t hash;
        struct bucket *bucket;
        struct entry *guess;
    } writes[BACKLOG_WRITES_MAX];
    uint8_t bytes[BACKLOG_BYTES_MAX];
};

_Static_assert(sizeof(struct backlog) <= BACKLOG_MEMORY_BYTES, "it is counted as that much");

/* Readies an empty backlog for the store's `streak`. False if there is no memory for one. */
bool backlog_begin(sill_store *store);
/* Makes the writes, and leaves it empty. */
void backlog_run(sill_store *store);
/* Frees an empty one. */
void backlog_free(sill_store *store);

/* The op's bucket, if it has an active table and nothing but the op's own check is left to do. */
ALWAYS_INLINE struct bucket *bucket_ready_for(sill_table *table, const sill_op *op)
{
    struct bucket *bucket = contents_find_bucket(&table->contents, op->address.time);
    const bool is_ready = bucket != NULL && bucket->active != NULL &&
                          op->address.time >= table->contents.highest_horizon;
    return is_ready ? bucket : NULL;
}

/* For a write to the store's `streak`. False if it is left to the caller. */
ALWAYS_INLINE bool backlog_take(sill_store *store, const sill_op *op)
{
    if ((store->backlog == NULL || store->backlog->count == 0) && !backlog_begin(store)) {
        return false;
    }
    struct backlog *backlog = store->backlog;
    struct bucket *bucket = bucket_ready_for(store->streak, op);
    if (bucket == NULL || !op_is_plain(&backlog->rules, op)) {
        return false;
    }
    const size_t size = op->address.key.size + op->address.field.size + op->value.size;
    const size_t arena_bytes = backlog->arena_bytes + hot_write_bytes_max(bucket->active, size);
    if (size > BACKLOG_BYTES_MAX - backlog->byte_count ||
        !hot_has_room(bucket->active, backlog->count + 1, arena_bytes)) {
        return false;
    }
    struct backlog_write *write = &backlog->writes[backlog->count++];
    write->hash = address_hash(&op->address, store->seed);
    hot_prefetch_line(bucket->active, write->hash);
    write->bucket = bucket;
    write->op.kind = op->kind;
    uint8_t *key = backlog->bytes + backlog->byte_count;
    uint8_t *field = bytes_copy(key, op->address.key);
    uint8_t *value = bytes_copy(field, op->address.field);
    bytes_copy(value, op->value);
    write->op.address = (sill_address){.key = {key, op->address.key.size},
                                       .field = {field, op->address.field.size},
                                       .time = op->address.time,
                                       .group = op->address.group};
    write->op.value = (sill_bytes){value, op->value.size};
    backlog->byte_count += size;
    backlog->arena_bytes = arena_bytes;
    return true;
}

#endif
