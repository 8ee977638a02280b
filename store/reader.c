#include "store/reader.h"

#include "spill/run_cursor.h"
#include "store/layer.h"

void store_reader_init(struct store_reader *reader, struct heap *heap, size_t allowed_bytes)
{
    *reader = (struct store_reader){
        .budget = {.heap = heap, .allowed_bytes = allowed_bytes, .shares_tables = true},
        .folds = {{.value = buffer_on(heap)}, {.value = buffer_on(heap)}},
        .key_end = buffer_on(heap),
        .field_end = buffer_on(heap),
        .seek_key = buffer_on(heap)};
    list_init(&reader->layers);
    list_init(&reader->budget.shared_tables);
    merger_init(&reader->merger, &reader->budget);
}

void store_reader_clear(struct store_reader *reader)
{
    store_reader_end_pause(reader);
    store_reader_trim(reader, 0, NULL);
    read_budget_drop_tables(&reader->budget);
    merger_free(&reader->merger);
    ARRAY_FREE(reader->budget.heap, reader->hot_cursors, reader->hot_cursor_capacity);
    reader->hot_cursors = NULL;
    reader->hot_cursor_capacity = 0;
    ARRAY_FREE(reader->budget.heap, reader->chained, reader->chained_capacity);
    reader->chained = NULL;
    reader->chained_capacity = 0;
    ARRAY_FREE(reader->budget.heap, reader->sightings.items, reader->sightings.capacity);
    reader->sightings = (struct sightings){0};
    buffer_free(&reader->folds[0].value);
    buffer_free(&reader->folds[1].value);
    buffer_free(&reader->key_end);
    buffer_free(&reader->field_end);
    buffer_free(&reader->seek_key);
}

sill_status store_reader_cursor(struct store_reader *reader, struct layer *layer,
                                struct cursor **cursor, sill_error *error)
{
    store_reader_end_pause(reader);
    if (layer->cursor == NULL) {
        layer->cursor = run_cursor_new(layer->run, &reader->budget);
        if (layer->cursor == NULL) {
            return error_no_memory(error);
        }
    }
    list_move_last(&reader->layers, &layer->cursor_link);
    *cursor = layer->cursor;
    return SILL_OK;
}

void store_reader_trim(struct store_reader *reader, size_t bytes, const struct layer *first_used)
{
    LIST_EACH (link, &reader->layers) {
        struct layer *layer = CONTAINER_OF(link, struct layer, cursor_link);
        if (reader->budget.held_bytes <= bytes || layer == first_used) {
            return;
        }
        layer_drop_cursor(layer);
    }
}

void layer_drop_cursor(struct layer *layer)
{
    run_cursor_free(layer->cursor);
    layer->cursor = NULL;
    list_remove(&layer->cursor_link);
}
