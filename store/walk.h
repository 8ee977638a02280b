/* A walk over the live entries in a range of some buckets, in the table's order. It uses the
 * store's reader, so there is one at a time, and it ends when the store is unlocked or changed. */
#ifndef STORE_WALK_H
#define STORE_WALK_H

#include "store/range.h"

struct walk {
    sill_table *table;
    struct range range;
    struct merger *merger; /* At the current entry. */
    bool judges;           /* False if every entry of the buckets is in the range. */
    size_t first_bucket;
    size_t bucket_count;
    uint64_t first_item; /* In a list, the index of the first item of the record being read. */
    uint64_t entries;
    uint64_t dead_skipped;
};

sill_status walk_init(struct walk *walk, sill_table *table, const sill_range *range, bool backward,
                      sill_error *error);

/* Walks `count` buckets from index `first`, merged, from `from` or, for NULL, the range's start. */
sill_status walk_start(struct walk *walk, size_t first, size_t count, const struct bound *from,
                       sill_error *error);

/* Lets a later call go on from the current entry, if nothing disturbs it. Before walk_end(). */
void walk_pause(const struct walk *walk);
/* In place of a start: true if the same walk was paused at `address`, and is there again. */
bool walk_resume(struct walk *walk, size_t first, size_t count, const sill_address *address);

static inline bool walk_is_valid(const struct walk *walk)
{
    return walk->merger->valid;
}

/* The walk's one cursor, if what is left of the walk is just the entries that follow it in a table
 * in memory. Else NULL. */
static inline struct hot_cursor *walk_plain_table(const struct walk *walk)
{
    struct hot_cursor *cursor = walk->table->store->reader.hot_cursors;
    const bool is_plain = walk->merger->count == 1 && cursor != NULL &&
                          walk->merger->cursors[0] == &cursor->base && !walk->judges &&
                          !walk->range.backward && cursor->hot->deletes == 0;
    return is_plain ? cursor : NULL;
}

sill_status walk_settle(struct walk *walk, sill_error *error);

static inline sill_status walk_next(struct walk *walk, sill_error *error)
{
    walk->entries++;
    TRY(merger_next(walk->merger, error));
    return walk->judges || merger_is_deleted(walk->merger) ? walk_settle(walk, error) : SILL_OK;
}

/* Tells the buckets what the walk cost, after its last entry has been copied. */
void walk_end(struct walk *walk);

#endif
