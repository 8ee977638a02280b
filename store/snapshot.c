#include "store/snapshot.h"

sill_status snapshot_add_table(struct snapshot *snapshot, const sill_table *owner,
                               struct contents **contents, sill_error *error)
{
    if (!ARRAY_RESERVE(owner->store->heap, snapshot->tables, snapshot->capacity,
                       snapshot->count + 1)) {
        return error_no_memory(error);
    }
    sill_table *table = &snapshot->tables[snapshot->count++];
    *table = (sill_table){.store = owner->store, .name = owner->name, .in_snapshot = true};
    *contents = &table->contents;
    return SILL_OK;
}

sill_status snapshot_take(sill_store *store, struct snapshot *snapshot, sill_error *error)
{
    TRY(buckets_freeze_all(store, error));
    for (size_t i = 0; i < store->table_count; i++) {
        const sill_table *table = store->tables[i];
        if (table->contents.schema != NULL) {
            struct contents *copy = NULL;
            TRY(snapshot_add_table(snapshot, table, &copy, error));
            TRY(contents_copy(store, copy, &table->contents, error));
        }
    }
    return SILL_OK;
}

void snapshot_free(sill_store *store, struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        contents_free(store, &snapshot->tables[i].contents);
    }
    ARRAY_FREE(store->heap, snapshot->tables, snapshot->capacity);
    *snapshot = (struct snapshot){0};
}
