/* A run: one layer of one bucket on disk, sorted and never changed.
 *
 *   run -> parts (one in each file that it spans) -> segments -> blocks -> records
 *
 * Only the list of parts is always in memory. A part's segment table is loaded when it is needed,
 * and can be dropped again. */
#ifndef SPILL_RUN_H
#define SPILL_RUN_H

#include "spill/cursor.h"
#include "spill/run_file.h"
#include "spill/segment.h"

struct segment_table {
    struct read_budget *budget;
    struct run_part *owner; /* If it is shared. */
    struct list link;
    size_t allocated_size;
    size_t count;
    size_t shared_size;
    /* Followed by the word of each one's fence after the shared bytes, and then by the bytes that
     * they borrow. */
    struct segment segments[];
};

struct run_part {
    struct run_file *file;
    uint32_t index;   /* In the file's directory. */
    sill_bytes fence; /* Owned. The first part needs none. */
    struct segment_table *table;
};

struct run {
    struct heap *heap;
    struct run_format format;
    uint64_t entries; /* With the deletes. */
    uint64_t deletes;
    uint64_t disk_bytes;
    int64_t time_first; /* Both inclusive. */
    int64_t time_last;
    uint32_t group_first; /* Both inclusive. Its files may hold others, which do not count. */
    uint32_t group_last;
    bool is_tail; /* It is to be joined to another, so its first part needs a fence too. */
    struct run_part *parts; /* None if the run is empty, and then nothing may read it. */
    size_t part_count;
    size_t part_capacity;
};

struct block_place {
    size_t part;
    size_t segment;
    uint32_t offset; /* In the segment. */
};

static inline bool run_spans_time(const struct run *run, int64_t time)
{
    return time >= run->time_first && time <= run->time_last;
}

/* NULL if there is no memory. */
struct run *run_new(struct heap *heap, const struct run_format *format);
/* Takes its own reference to the file, and its own copy of the fence. */
sill_status run_add_part(struct run *run, struct run_file *file, uint32_t index, sill_bytes fence,
                         sill_error *error);
/* Adds to `run` a tail whose entries all follow its own. After a failure it can only be freed. */
sill_status run_join(struct run *run, const struct run *tail, sill_error *error);
/* Narrows it to some of its groups, and lets go of the parts that have none of them. Its counts
 * become estimates. */
void run_clip(struct run *run, uint32_t group_first, uint32_t group_last);
/* NULL is allowed. */
void run_free(struct run *run);

/* The slow ways of the two below. */
size_t run_search_parts(const struct run *run, const struct bound *bound);
size_t segment_table_search(const struct segment_table *table, enum order order,
                            const struct bound *bound, struct fence_span span);

/* The last part or segment that starts before the bound, or else the first. */
ALWAYS_INLINE size_t run_find_part(const struct run *run, const struct bound *bound)
{
    return run->part_count > 1 ? run_search_parts(run, bound) : 0;
}

ALWAYS_INLINE size_t segment_table_find(const struct segment_table *table, enum order order,
                                        const struct bound *bound)
{
    const size_t shared = table->shared_size;
    if (!prefix_places(order, &table->segments[0].first, shared, bound)) {
        return segment_table_search(table, order, bound, (struct fence_span){0, table->count});
    }
    const uint64_t *words = (const uint64_t *)&table->segments[table->count];
    const uint64_t wanted = address_word(order, &bound->address, shared);
    size_t last = 0;
    for (size_t left = table->count; left > 1; left -= left / 2) {
        last = words[last + left / 2] <= wanted ? last + left / 2 : last;
    }
    if (words[last] != wanted) {
        return last;
    }
    size_t first = 0;
    PARTITION_POINT(first, last, words[first] < wanted);
    return segment_table_search(table, order, bound, (struct fence_span){first, last + 1});
}

sill_status segment_table_load(const struct run *run, size_t part, struct read_budget *budget,
                               struct segment_table **table, sill_error *error);
/* NULL is allowed. */
void segment_table_free(struct segment_table *table);

/* The table that stays with the run, for a budget that shares tables. */
static inline sill_status run_shared_table(struct run *run, size_t part, struct read_budget *budget,
                                           struct segment_table **table, sill_error *error)
{
    struct run_part *owner = &run->parts[part];
    if (owner->table == NULL) {
        TRY(segment_table_load(run, part, budget, &owner->table, error));
        SILL_ASSERT(owner->table != NULL);
        owner->table->owner = owner;
        list_move_last(&budget->shared_tables, &owner->table->link);
    }
    *table = owner->table;
    return SILL_OK;
}
/* No cursor of the budget may be left. */
void read_budget_drop_tables(struct read_budget *budget);

/* Verifies a segment's index and filter, the first time that either is needed. */
sill_status segment_check(struct segment *segment, struct run_file *file, sill_error *error);

#endif
