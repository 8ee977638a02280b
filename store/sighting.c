#include "store/sighting.h"

#include "spill/filter.h"
#include "spill/run_cursor.h"
#include "store/table.h"

enum {
    PREFETCH_DISTANCE = 2
};

sill_status sightings_ask(sill_table *table, const sill_address *address, sill_error *error)
{
    struct store_reader *reader = &table->store->reader;
    struct sightings *sightings = &reader->sightings;
    struct bucket *bucket = contents_find_bucket(&table->contents, address->time);
    if (bucket == NULL || table_has_purged(table, address)) {
        return SILL_OK;
    }
    if (!ARRAY_RESERVE(reader->budget.heap, sightings->items, sightings->capacity,
                       sightings->count + bucket->layer_count + 1)) {
        return error_no_memory(error);
    }
    const uint64_t hash_in_memory = address_hash(address, table->store->seed);
    const uint64_t hash_on_disk = filter_hash(table->contents.schema->order, address);
    for (size_t level = bucket->layer_count + 1; level-- > 0;) {
        struct sighting *sighting = &sightings->items[sightings->count];
        struct run *run = bucket_run_at(bucket, level);
        sighting->address = address;
        sighting->hot = bucket_hot_at(bucket, level);
        if (sighting->hot != NULL) {
            sighting->hash = hash_in_memory;
            hot_prefetch_line(sighting->hot, hash_in_memory);
            sightings->count++;
        } else if (run != NULL && run_spans_time(run, address->time)) {
            sighting->hash = hash_on_disk;
            sighting->layer = bucket->layers[level];
            TRY(probe_ask(&sighting->probe, run, address, hash_on_disk, &reader->budget, error));
            sightings->count++;
        }
    }
    return SILL_OK;
}

/* Each leaves a prefetch for the next step, if the answer may be yes. */
static inline sill_status hear(const struct sighting *sighting, sill_error *error)
{
    if (sighting->hot != NULL) {
        return hot_prefetch_entry(sighting->hot, sighting->hash) ? SILL_OK : SILL_NOT_FOUND;
    }
    const sill_status status = probe_hear(&sighting->probe, sighting->hash, error);
    if (status == SILL_OK) {
        probe_approach_index(&sighting->probe);
    }
    return status;
}

static inline bool search(struct sighting *sighting)
{
    if (sighting->hot != NULL) {
        sighting->slot = hot_find_slot(sighting->hot, sighting->address, sighting->hash);
        return sighting->slot != NULL;
    }
    probe_search_index(&sighting->probe, sighting->layer->run, sighting->address);
    return true;
}

sill_status sightings_hear(struct sightings *sightings, sill_error *error)
{
    struct sighting *items = sightings->items;
    size_t heard = 0;
    for (size_t i = 0; i < sightings->count; i++) {
        const sill_status status = hear(&items[i], error);
        TRY(status);
        if (status == SILL_OK) {
            items[heard++] = items[i];
        }
    }
    sightings->count = 0;
    for (size_t i = 0; i < heard; i++) {
        if (search(&items[i])) {
            items[sightings->count++] = items[i];
        }
    }
    for (size_t i = 0; i < sightings->count; i++) {
        if (items[i].hot == NULL) {
            probe_locate_block(&items[i].probe);
        }
    }
    return SILL_OK;
}

static void prefetch_ahead(const struct sightings *sightings, size_t index)
{
    const struct sighting *ahead =
        &sightings->items[size_min(index + PREFETCH_DISTANCE, sightings->count - 1)];
    if (ahead->hot == NULL) {
        probe_prefetch_block(&ahead->probe);
    } else if (ahead->hot->holds_lists) {
        hot_prefetch_list_start(ahead->hot, hot_entry(ahead->hot, *ahead->slot));
    }
}

/* Gives SILL_NOT_FOUND if the filter was wrong. */
static sill_status open_cursor(struct store_reader *reader, const struct sighting *sighting,
                               struct cursor **cursor, sill_error *error)
{
    if (sighting->hot != NULL) {
        *cursor = hot_cursor_open_one(&reader->hot_cursors[reader->merger.count], sighting->hot,
                                      sighting->slot);
        return SILL_OK;
    }
    TRY(store_reader_cursor(reader, sighting->layer, cursor, error));
    return run_cursor_find(*cursor, sighting->address, probe_place(&sighting->probe), error);
}

sill_status sightings_open_entry(sill_table *table, size_t *next, sill_error *error)
{
    struct store_reader *reader = &table->store->reader;
    const struct sightings *sightings = &reader->sightings;
    const size_t first = *next;
    while (*next < sightings->count &&
           sightings->items[*next].address == sightings->items[first].address) {
        ++*next;
    }
    if (!ARRAY_RESERVE(reader->budget.heap, reader->hot_cursors, reader->hot_cursor_capacity,
                       *next - first)) {
        return error_no_memory(error);
    }
    store_reader_end_pause(reader);
    store_reader_trim(reader, reader->budget.allowed_bytes / 2, NULL);
    merger_reset(&reader->merger, table->contents.schema->order, false);
    bool resets = false;
    for (size_t i = first; i < *next && !resets; i++) {
        prefetch_ahead(sightings, i);
        struct cursor *cursor = NULL;
        const sill_status status = open_cursor(reader, &sightings->items[i], &cursor, error);
        TRY(status);
        if (status == SILL_OK) {
            resets = (cursor->record.flags & RECORD_RESETS) != 0;
            TRY(merger_add_older(&reader->merger, cursor, error));
        }
    }
    return merger_take_entry(&reader->merger, error);
}
