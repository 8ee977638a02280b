#include "store/walk.h"

#include "spill/filter.h"
#include "spill/probe.h"
#include "store/merge_plan.h"
#include "store/sort.h"
#include "store/upkeep.h"

enum {
    STEPS_BEFORE_SEEK = 8, /* A seek costs as much as many steps. */
    PROBES_PER_SEEK = 32,
    PROBES_PER_ENTRY = 4,
};

sill_status walk_init(struct walk *walk, sill_table *table, const sill_range *range, bool backward,
                      sill_error *error)
{
    *walk = (struct walk){.table = table, .merger = &table->store->reader.merger};
    return range_init(&walk->range, table, range, backward, error);
}

/* Sorts what is in memory, and says how many cursors that will take. */
static sill_status sort_bucket(struct bucket *bucket, size_t *span_count, sill_error *error)
{
    for (size_t i = 0; i < bucket->layer_count; i++) {
        if (bucket->layers[i]->hot != NULL) {
            TRY(hot_sort_frozen(bucket->layers[i]->hot, error));
            ++*span_count;
        }
    }
    if (bucket->active != NULL) {
        TRY(hot_sort_spans(bucket->active, error));
        *span_count += bucket->active->span_count;
    }
    return SILL_OK;
}

struct gathering {
    struct hot_cursor *next_hot_cursor;
    const struct layer *first_on_disk;
    bool one_key; /* Filters can rule runs out. */
    uint64_t filter_hash;
};

static sill_status add_hot(struct walk *walk, struct gathering *gathering, const struct hot *hot,
                           sill_error *error)
{
    for (size_t span = 0; span < hot->span_count; span++) {
        TRY(merger_add(walk->merger, hot_cursor_init(gathering->next_hot_cursor++, hot, span),
                       error));
    }
    return SILL_OK;
}

static sill_status add_run(struct walk *walk, struct gathering *gathering, struct layer *layer,
                           sill_error *error)
{
    struct store_reader *reader = &walk->table->store->reader;
    const struct range *range = &walk->range;
    const struct run *run = layer->run;
    if (run->group_last < range->low.group || run->group_first > range->high.group ||
        run->time_last < range->low.time || run->time_first > range->high.time) {
        return SILL_OK;
    }
    if (gathering->one_key) {
        struct probe probe;
        TRY(probe_ask(&probe, layer->run, &range->low, gathering->filter_hash, &reader->budget,
                      error));
        const sill_status status = probe_hear(&probe, gathering->filter_hash, error);
        if (status != SILL_OK) {
            return status;
        }
    }
    struct cursor *cursor = NULL;
    TRY(store_reader_cursor(reader, layer, &cursor, error));
    if (gathering->first_on_disk == NULL) {
        gathering->first_on_disk = layer;
    }
    return merger_add(walk->merger, cursor, error);
}

static sill_status add_bucket(struct walk *walk, struct gathering *gathering,
                              const struct bucket *bucket, sill_error *error)
{
    for (size_t i = 0; i < bucket->layer_count; i++) {
        struct layer *layer = bucket->layers[i];
        TRY(layer->hot != NULL ? add_hot(walk, gathering, layer->hot, error)
                               : add_run(walk, gathering, layer, error));
    }
    return bucket->active != NULL ? add_hot(walk, gathering, bucket->active, error) : SILL_OK;
}

static sill_status gather_cursors(struct walk *walk, struct bucket **buckets, size_t count,
                                  sill_error *error)
{
    struct store_reader *reader = &walk->table->store->reader;
    size_t span_count = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(sort_bucket(buckets[i], &span_count, error));
    }
    if (!ARRAY_RESERVE(reader->budget.heap, reader->hot_cursors, reader->hot_cursor_capacity,
                       span_count)) {
        return error_no_memory(error);
    }
    const struct range *range = &walk->range;
    struct gathering gathering = {.next_hot_cursor = reader->hot_cursors,
                                  .one_key = range_is_exact(range, filter_depth(range->order))};
    walk->table->contents.schema->was_looked_up |= gathering.one_key;
    gathering.filter_hash = gathering.one_key ? filter_hash(range->order, &range->low) : 0;
    merger_reset(walk->merger, range->order, range->backward);
    for (size_t i = 0; i < count; i++) {
        TRY(add_bucket(walk, &gathering, buckets[i], error));
    }
    store_reader_trim(reader, reader->budget.allowed_bytes / 2, gathering.first_on_disk);
    return SILL_OK;
}

static bool meets_uneven_horizons(const struct walk *walk, const struct bucket *first)
{
    const struct contents *contents = &walk->table->contents;
    return contents->horizons != NULL && first->times.first < contents->highest_horizon;
}

static struct bucket **choose_buckets(struct walk *walk, size_t first, size_t count)
{
    struct bucket **buckets = walk->table->contents.buckets + first;
    struct range *range = &walk->range;
    walk->first_bucket = first;
    walk->bucket_count = count;
    walk->entries = 0;
    walk->dead_skipped = 0;
    range->bounded[TIME] = buckets[0]->times.first < range->low.time ||
                           buckets[count - 1]->times.last > range->high.time;
    walk->judges = range->bounded[GROUP] || range->bounded[KEY] || range->bounded[TIME] ||
                   range->bounded[FIELD] || meets_uneven_horizons(walk, buckets[0]);
    return buckets;
}

static struct pause pause_of(const struct walk *walk)
{
    const struct contents *contents = &walk->table->contents;
    struct bucket *const *buckets = contents->buckets + walk->first_bucket;
    return (struct pause){walk->table,
                          contents->schema,
                          buckets[0]->number,
                          buckets[walk->bucket_count - 1]->number,
                          range_hash(&walk->range),
                          walk->first_item};
}

void walk_pause(const struct walk *walk)
{
    walk->table->store->reader.pause = pause_of(walk);
}

bool walk_resume(struct walk *walk, size_t first, size_t count, const sill_address *address)
{
    struct store_reader *reader = &walk->table->store->reader;
    const struct pause pause = reader->pause;
    store_reader_end_pause(reader);
    if (pause.table != walk->table) {
        return false;
    }
    choose_buckets(walk, first, count);
    walk->first_item = pause.first_item;
    const struct pause wanted = pause_of(walk);
    return memcmp(&pause, &wanted, sizeof pause) == 0 &&
           address_equal(merger_address(walk->merger), address);
}

sill_status walk_start(struct walk *walk, size_t first, size_t count, const struct bound *from,
                       sill_error *error)
{
    store_reader_end_pause(&walk->table->store->reader);
    TRY(gather_cursors(walk, choose_buckets(walk, first, count), count, error));
    const struct bound start = from != NULL ? *from : range_start(&walk->range);
    TRY(merger_seek(walk->merger, &start, error));
    return walk_settle(walk, error);
}

static sill_status seek_ahead(struct walk *walk, struct bound *bound, sill_error *error)
{
    TRY(address_keep(&bound->address, &walk->table->store->reader.seek_key, error));
    return merger_seek(walk->merger, bound, error);
}

/* Moves on until the entry is live and in the range. */
sill_status walk_settle(struct walk *walk, sill_error *error)
{
    struct merger *merger = walk->merger;
    for (int misses = 0; merger->valid;) {
        struct bound next;
        const enum range_verdict verdict =
            walk->judges ? range_judge(&walk->range, merger_address(merger), &next) : RANGE_INSIDE;
        if (verdict == RANGE_OVER) {
            merger->valid = false;
        } else if (verdict == RANGE_INSIDE && !merger_is_deleted(merger) &&
                   !table_has_purged(walk->table, merger_address(merger))) {
            break;
        } else if (verdict == RANGE_SKIP && ++misses == STEPS_BEFORE_SEEK) {
            misses = 0;
            TRY(seek_ahead(walk, &next, error));
        } else {
            walk->dead_skipped += verdict == RANGE_INSIDE && merger_is_deleted(merger);
            TRY(merger_next(merger, error));
        }
    }
    return SILL_OK;
}

void walk_end(struct walk *walk)
{
    sill_table *table = walk->table;
    table->store->stats.dead_entries_skipped += walk->dead_skipped;
    /* A long walk pays its seeks back, and is no reason to rewrite what it reads. */
    const bool was_short = walk->merger->count * PROBES_PER_SEEK > walk->entries * PROBES_PER_ENTRY;
    const size_t seeks = was_short ? walk->merger->count / walk->bucket_count : 0;
    const uint64_t dead_skipped =
        size_round_up(walk->dead_skipped, walk->bucket_count) / walk->bucket_count;
    for (size_t i = 0; i < walk->bucket_count; i++) {
        struct bucket *bucket = table->contents.buckets[walk->first_bucket + i];
        if (bucket->layer_count > 1) {
            merge_plan_note_probes(table, bucket, bucket->layer_count + seeks * PROBES_PER_SEEK);
        }
        if (dead_skipped > 0) {
            upkeep_after_walk(table, bucket, dead_skipped);
        }
    }
}
