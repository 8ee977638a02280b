/* What a store keeps for reading, under its lock: scratch memory, and a cursor for each run that
 * was read lately, so that the next page of a scan finds its blocks still loaded. All of it can be
 * dropped between calls. */
#ifndef STORE_READER_H
#define STORE_READER_H

#include "store/fold.h"
#include "store/hot_cursor.h"
#include "store/sighting.h"

struct layer;
struct schema;

/* Where the last scan's page ended. While `table` is set, the merger is still there and nothing
 * that it reads has changed, so the next page needs no seek. */
struct pause {
    const sill_table *table;
    const struct schema *schema;
    int64_t first_bucket; /* By number. */
    int64_t last_bucket;
    uint64_t range_hash;
    uint64_t first_item; /* The index of the first item in the record that was being read. */
};

struct store_reader {
    struct read_budget budget;
    struct list layers; /* Those that have a cursor, the longest unused first. */
    struct merger merger;
    struct pause pause;
    struct hot_cursor *hot_cursors;
    size_t hot_cursor_capacity;
    uint32_t *chained; /* What key chains have found for those cursors. */
    size_t chained_capacity;
    struct sightings sightings;
    struct fold folds[2];
    struct buffer key_end; /* Where a prefix ends. */
    struct buffer field_end;
    struct buffer seek_key;
};

void store_reader_init(struct store_reader *reader, struct heap *heap, size_t allowed_bytes);
/* Leaves it ready for use. */
void store_reader_clear(struct store_reader *reader);

static inline size_t store_reader_bytes(const struct store_reader *reader)
{
    return reader->budget.held_bytes + reader->budget.segment_table_bytes +
           reader->hot_cursor_capacity * sizeof(struct hot_cursor) +
           reader->chained_capacity * sizeof(uint32_t) +
           reader->sightings.capacity * sizeof(struct sighting) + reader->folds[0].value.capacity +
           reader->folds[1].value.capacity + reader->key_end.capacity + reader->field_end.capacity +
           reader->seek_key.capacity;
}

static inline void store_reader_end_pause(struct store_reader *reader)
{
    reader->pause.table = NULL;
}

/* Before a bucket is written, frozen, compacted, merged or freed, or one of its layers loses its
 * memory. */
static inline void store_reader_note_change(struct store_reader *reader,
                                            const struct schema *schema, int64_t bucket_number)
{
    const struct pause *pause = &reader->pause;
    if (pause->schema == schema && pause->first_bucket <= bucket_number &&
        bucket_number <= pause->last_bucket) {
        store_reader_end_pause(reader);
    }
}

/* The cursor for a layer's run, which is then the one used last. */
sill_status store_reader_cursor(struct store_reader *reader, struct layer *layer,
                                struct cursor **cursor, sill_error *error);
/* Frees the longest unused cursors until the rest hold `bytes`, but stops at that of `first_used`,
 * which may be NULL. */
void store_reader_trim(struct store_reader *reader, size_t bytes, const struct layer *first_used);
void layer_drop_cursor(struct layer *layer);

#endif
