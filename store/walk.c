#include "store/walk.h"

#include "store/gather.h"
#include "store/merge_plan.h"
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
    range->bounded[TIME] = range->bounded[KEY] ||
                           bucket_stored_times(buckets[0]).first < range->low.time ||
                           bucket_stored_times(buckets[count - 1]).last > range->high.time;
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
    TRY(gather_cursors(walk->table, &walk->range, choose_buckets(walk, first, count), count,
                       error));
    if (walk->merger->count == 0) {
        return SILL_OK;
    }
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
