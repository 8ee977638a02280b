/* A place in one sorted layer, on disk or in memory. The merger works through this interface.
 *
 * A cursor moves from entry to entry in either direction, and always arrives at an entry's first
 * record. From there it can move forward through that entry's other records. */
#ifndef SPILL_CURSOR_H
#define SPILL_CURSOR_H

#include "base/list.h"
#include "spill/record.h"

struct cursor {
    const struct cursor_calls *calls;
    struct record record; /* Borrows from the cursor until it moves or sleeps. */
    bool valid;           /* False past either end. */
    bool asleep;          /* The record's data is gone, though the rest of it is good. */
    uint32_t cut_bytes;   /* What an item of SILL_PEEK_SIZE_MAX bytes has lost to a glimpse. */
};

struct cursor_calls {
    /* To the nearest entry on that side of the bound, which must not lie inside a list. */
    sill_status (*seek)(struct cursor *cursor, const struct bound *bound, bool backward,
                        sill_error *error);
    sill_status (*next_entry)(struct cursor *cursor, bool backward, sill_error *error);
    /* Only if the record has RECORD_CONTINUES. */
    sill_status (*next_record)(struct cursor *cursor, sill_error *error);
    /* Forward to the entry's record that holds `item`, or else to its last. */
    sill_status (*seek_item)(struct cursor *cursor, uint64_t item, sill_error *error);
    /* Give back the buffers, and load them again. Any move wakes it too. NULL if it has none. */
    sill_status (*sleep)(struct cursor *cursor, sill_error *error);
    sill_status (*wake)(struct cursor *cursor, sill_error *error);
};

/* What a set of cursors may hold between them, used by one thread at a time. Past `allowed_bytes`
 * they sleep between moves, so that any number of runs can be read in bounded memory. */
struct read_budget {
    struct heap *heap;
    size_t allowed_bytes;
    size_t held_bytes;
    size_t read_ahead_bytes;
    size_t segment_table_bytes;
    /* Leave segment tables with their runs, for the next reader. Only the holder of the store's
     * lock may; a job loads its own. */
    bool shares_tables;
    bool cuts_values; /* Large blocks are only glimpsed: see spill/glimpse.h. */
    struct list shared_tables;
    struct stretch_queue *stretches; /* NULL if no worker will decode ahead. */
};

static inline void read_budget_plan(struct read_budget *budget, size_t cursor_count)
{
    budget->read_ahead_bytes = size_min(budget->allowed_bytes / (4 * cursor_count + 1), 64 * KIB);
}

#endif
