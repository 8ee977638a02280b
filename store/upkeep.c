#include "store/upkeep.h"

#define SMALL_BYTES (64 * KIB)
#define TINY_BYTES (4 * KIB)
enum {
    DEAD_SKIPS_IGNORED = 256
};

static void charge_active(sill_store *store, struct bucket *bucket)
{
    const size_t bytes = bucket->active != NULL ? hot_bytes_to_spill(bucket->active) : 0;
    if (bytes != bucket->charge.bytes) {
        store_charge(store, &bucket->charge, MEMORY_ACTIVE, bytes);
    }
}

/* If there is no room for the copy, a spill is near, and that drops the garbage too. */
static void compact(sill_store *store, struct bucket *bucket)
{
    const size_t droppable_bytes = store->pool->bytes[MEMORY_CACHED];
    if (heap_pressure(store->heap) + hot_bytes(bucket->active) / 2 >
        store->heap->budget_bytes + size_min(droppable_bytes, MIB)) {
        return;
    }
    struct hot *compacted = hot_compact(bucket->active, bucket->layer_count > 0);
    if (compacted != NULL) {
        store_reader_note_change(&store->reader, bucket->contents->schema, bucket->number);
        hot_free(bucket->active);
        bucket->active = compacted;
        charge_active(store, bucket);
    }
}

static bool is_half_garbage(const struct bucket *bucket)
{
    const struct hot *active = bucket->active;
    return active->garbage_bytes > active->arena.bytes / 2 ||
           (bucket->layer_count == 0 && active->deletes > active->count / 2);
}

/* Deletes free disk only by meeting their entries in a merge, so enough of them start one. */
static bool deletes_half_of_disk(const struct bucket *bucket)
{
    const struct hot *active = bucket->active;
    return active->deletes > 0 && bucket->layer_count > 0 &&
           active->deletes * 2 >= bucket_records(bucket) - active->count &&
           bucket_disk_bytes(bucket) >= SMALL_BYTES;
}

void upkeep_after_writes(sill_table *table, struct bucket *bucket)
{
    sill_store *store = table->store;
    struct contents *contents = &table->contents;
    charge_active(store, bucket);
    const struct hot *active = bucket->active;
    if (bucket_is_empty(bucket)) {
        /* A table's one small bucket stays, for a host that sets and clears a key over and over. */
        if (active == NULL || contents->bucket_count > 1 || bucket->charge.bytes > TINY_BYTES) {
            contents_remove_bucket(store, contents, bucket);
        }
    } else if (active == NULL) {
        return;
    } else if (arena_is_full(&active->arena) || deletes_half_of_disk(bucket)) {
        (void)bucket_freeze(store, bucket, NULL);
    } else if (active->arena.bytes >= SMALL_BYTES && is_half_garbage(bucket)) {
        compact(store, bucket);
    }
}

/* Cleans up once scans have paid as much as that costs. */
void upkeep_after_walk(sill_table *table, struct bucket *bucket, uint64_t dead_skipped)
{
    sill_store *store = table->store;
    if (table->in_snapshot || store_is_read_only(store)) {
        return;
    }
    bucket->dead_skipped += dead_skipped;
    if (bucket->dead_skipped < DEAD_SKIPS_IGNORED || bucket->wants_full_merge ||
        bucket->dead_skipped < bucket_records(bucket) / 2) {
        return;
    }
    bucket->dead_skipped = 0;
    if (bucket->layer_count == 0) {
        compact(store, bucket);
    } else if (bucket_freeze(store, bucket, NULL) == SILL_OK) {
        bucket->wants_full_merge = true;
        bucket_note_change(store, bucket);
        store_schedule(store);
    }
}

void upkeep_after_merge(sill_table *table, struct bucket *bucket)
{
    if (bucket->active != NULL && deletes_half_of_disk(bucket)) {
        (void)bucket_freeze(table->store, bucket, NULL);
    }
    upkeep_after_walk(table, bucket, 0);
}
