#include "store/lookup.h"

#include "spill/filter.h"
#include "spill/run_cursor.h"

enum {
    PROBES_AT_ONCE = 6
};

struct search {
    struct store_reader *reader;
    const sill_address *address;
    uint64_t hash;
    uint64_t filter_hash;
    const struct lead *lead;
    size_t asked_level;                  /* The layers from here up have been asked. */
    struct probe probes[PROBES_AT_ONCE]; /* By level, modulo their number. */

    /* What the layer at hand has. */
    struct record record;
    struct cursor *cursor;
};

static inline sill_status find_in_memory(struct search *search, const struct hot *hot)
{
    struct entry *entry = hot_find(hot, search->address, search->hash);
    if (entry == NULL) {
        return SILL_NOT_FOUND;
    }
    search->record.flags = entry->shape & (RECORD_RESETS | RECORD_HAS_VALUE);
    search->record.count = !entry_is_deleted(entry);
    search->record.data = (sill_bytes){entry_value(&hot->arena, entry), entry->value_size};
    return SILL_OK;
}

static sill_status ask_filters(struct search *search, const struct bucket *bucket, size_t level,
                               sill_error *error)
{
    const sill_address *address = search->address;
    search->filter_hash = filter_hash(bucket->layers[level]->schema->order, address);
    search->asked_level = level + 1 - size_min(level + 1, PROBES_AT_ONCE);
    for (size_t i = search->asked_level; i <= level; i++) {
        const struct layer *layer = bucket->layers[i];
        struct probe *probe = &search->probes[i % PROBES_AT_ONCE];
        probe->file = NULL;
        if (layer->hot == NULL && run_spans_time(layer->run, address->time)) {
            TRY(probe_ask(probe, layer->run, address, search->filter_hash, &search->reader->budget,
                          error));
        }
    }
    return SILL_OK;
}

static sill_status find_on_disk(struct search *search, const struct bucket *bucket, size_t level,
                                sill_error *error)
{
    struct store_reader *reader = search->reader;
    struct layer *layer = bucket->layers[level];
    const struct lead *lead = search->lead;
    const bool was_heard = lead != NULL && lead->was_heard && lead->layer_count == level + 1;
    if (!was_heard && level < search->asked_level) {
        TRY(ask_filters(search, bucket, level, error));
    }
    const struct probe *probe = was_heard ? &lead->probe : &search->probes[level % PROBES_AT_ONCE];
    sill_status status = was_heard ? SILL_OK : probe_hear(probe, search->filter_hash, error);
    if (status != SILL_OK) {
        return status;
    }
    TRY(store_reader_cursor(reader, layer, &search->cursor, error));
    store_reader_trim(reader, reader->budget.allowed_bytes, layer);
    status = run_cursor_find(search->cursor, search->address, probe_place(probe), error);
    search->record = search->cursor->record;
    return status;
}

/* Layers come newest first, so what was found so far is folded onto this older one. */
static sill_status fold_older(struct search *search, const sill_combiner *combiner,
                              bool found_newer, sill_error *error)
{
    struct fold *folds = search->reader->folds;
    struct fold *older = &folds[1];
    older->started = false;
    const struct record *record = &search->record;
    TRY(fold_record(older, combiner, record, error));
    while ((record->flags & RECORD_CONTINUES) != 0) {
        TRY(search->cursor->calls->next_record(search->cursor, error));
        record = &search->cursor->record;
        TRY(fold_record(older, combiner, record, error));
    }
    if (found_newer) {
        TRY(fold_add(older, combiner, buffer_bytes(&folds[0].value), error));
    }
    const struct fold folded = *older;
    *older = folds[0];
    folds[0] = folded;
    return SILL_OK;
}

static inline sill_status find_in_layer(struct search *search, const struct bucket *bucket,
                                        size_t level, sill_error *error)
{
    const struct hot *hot = bucket_hot_at(bucket, level);
    if (hot != NULL) {
        return find_in_memory(search, hot);
    }
    return level < bucket->layer_count ? find_on_disk(search, bucket, level, error)
                                       : SILL_NOT_FOUND;
}

sill_status lookup(sill_table *table, struct bucket *bucket, const sill_address *address,
                   uint64_t hash, const struct lead *lead, sill_bytes *value, sill_error *error)
{
    struct search search;
    search.reader = &table->store->reader;
    search.address = address;
    search.hash = hash;
    search.lead = lead;
    search.asked_level = SIZE_MAX;
    search.cursor = NULL;

    bool found = false;
    size_t level = bucket->layer_count + 1;
    while (level > 0) {
        const sill_status status = find_in_layer(&search, bucket, --level, error);
        TRY(status);
        if (status != SILL_OK) {
            level = lead != NULL ? size_min(level, lead->layer_count) : level;
            continue;
        }
        const struct record *record = &search.record;
        if (record->count == 0 || value == NULL) {
            found |= record->count > 0;
            break;
        }
        const bool last = (record->flags & RECORD_RESETS) != 0 || level == 0;
        const sill_combiner *combiner = schema_combiner(table->contents.schema);
        if (combiner == NULL || (last && !found && (record->flags & RECORD_HAS_VALUE) != 0)) {
            *value = record->data;
            found = true;
            break;
        }
        TRY(fold_older(&search, combiner, found, error));
        *value = buffer_bytes(&search.reader->folds[0].value);
        found = true;
        if (last) {
            break;
        }
    }
    lookup_note_probes(table, bucket, level);
    return found ? lookup_hit(table, search.cursor != NULL) : lookup_miss(table);
}
