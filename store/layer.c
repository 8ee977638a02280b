#include "store/layer.h"

struct layer *layer_new(sill_store *store, struct schema *schema, int64_t bucket_number)
{
    struct layer *layer = heap_alloc(store->heap, sizeof *layer);
    if (layer != NULL) {
        *layer = (struct layer){.store = store,
                                .schema = schema_retain(schema),
                                .references = 1,
                                .bucket_number = bucket_number};
        store->layer_count++;
        list_init(&layer->link);
        list_init(&layer->cursor_link);
    }
    return layer;
}

struct layer *layer_retain(struct layer *layer)
{
    layer->references++;
    return layer;
}

void layer_release(struct layer *layer)
{
    if (layer == NULL || --layer->references > 0) {
        return;
    }
    layer_drop_memory(layer);
    layer_drop_cursor(layer);
    list_remove(&layer->link);
    layer->store->layer_count--;
    layer->store->file_plan_credit += FILE_PLAN_CREDIT_PER_RUN;
    layer->store->released_runs |= layer->run != NULL;
    run_free(layer->run);
    schema_release(layer->schema);
    heap_free(layer->store->heap, layer, sizeof *layer);
}

void layer_update(struct layer *layer)
{
    sill_store *store = layer->store;
    const struct hot *hot = layer->hot;
    if (hot == NULL) {
        list_move_last(&store->disk_layers, &layer->link);
        store_charge(store, &layer->charge, MEMORY_CACHED, 0);
    } else if (layer->run != NULL) {
        list_move_last(&store->cached_layers, &layer->link);
        store_charge(store, &layer->charge, MEMORY_CACHED, hot_bytes(hot));
    } else {
        list_move_last(&store->frozen_layers, &layer->link);
        store_charge(store, &layer->charge, layer->busy ? MEMORY_WRITING : MEMORY_FROZEN,
                     hot_bytes_to_spill(hot));
    }
}

void layer_drop_memory(struct layer *layer)
{
    store_reader_note_change(&layer->store->reader, layer->schema, layer->bucket_number);
    hot_free(layer->hot);
    layer->hot = NULL;
    layer_update(layer);
}
