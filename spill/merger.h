/* Reads several layers as one, entry by entry, in either direction.
 *
 * Cursors are added oldest first. At each entry the merger gives the records that count: those from
 * the newest layer that resets the entry onward, oldest first. */
#ifndef SPILL_MERGER_H
#define SPILL_MERGER_H

#include "spill/lineup.h"

struct merger {
    struct read_budget *budget;
    struct cursor **cursors;
    size_t count;
    size_t capacity;

    struct lineup lineup;

    /* The current entry. */
    bool valid;
    const uint32_t *tied; /* The cursors that are at it, oldest first. */
    size_t tied_count;
    bool resets;       /* It hides what layers older than all of these say. */
    size_t first_live; /* In `tied`: the first cursor with items that count. */
    size_t reading;    /* In `tied`: the cursor of the last record given. */
};

void merger_init(struct merger *merger, struct read_budget *budget);
void merger_free(struct merger *merger);

/* Forgets the cursors, which it only borrows. */
void merger_reset(struct merger *merger, enum order order, bool backward);
sill_status merger_add(struct merger *merger, struct cursor *cursor, sill_error *error);

/* The bound must not borrow from the merger's own records. After a failure of either, only a new
 * seek is allowed. */
sill_status merger_seek(struct merger *merger, const struct bound *bound, sill_error *error);
sill_status merger_next(struct merger *merger, sill_error *error);

/* To read just one entry, at which every cursor is already: add them newest first, and take it.
 * Only a reset may follow. */
sill_status merger_add_older(struct merger *merger, struct cursor *cursor, sill_error *error);
sill_status merger_take_entry(struct merger *merger, sill_error *error);

static inline struct cursor *merger_reading(const struct merger *merger)
{
    return merger->cursors[merger->tied[merger->reading]];
}

/* Valid until the next call on the merger. */
static inline const sill_address *merger_address(const struct merger *merger)
{
    return &merger_reading(merger)->record.address;
}

static inline bool merger_is_deleted(const struct merger *merger)
{
    return merger->first_live == merger->tied_count;
}

/* Whether the record that was given last is the entry's last. */
static inline bool merger_is_at_last_record(const struct merger *merger)
{
    return merger->reading + 1 == merger->tied_count &&
           (merger_reading(merger)->record.flags & RECORD_CONTINUES) == 0;
}

ALWAYS_INLINE sill_status merger_give_record(const struct merger *merger,
                                             const struct record **record, sill_error *error)
{
    struct cursor *cursor = merger_reading(merger);
    *record = &cursor->record;
    return UNLIKELY(cursor->asleep) ? cursor->calls->wake(cursor, error) : SILL_OK;
}

/* The records of an entry that is not deleted can be read once, from either of the next two. */
ALWAYS_INLINE sill_status merger_first_record(struct merger *merger, const struct record **record,
                                              sill_error *error)
{
    merger->reading = merger->first_live;
    return merger_give_record(merger, record, error);
}

/* Starts at the record that holds the item with index `item`, or at the last record if the entry is
 * shorter. `first_item` is then the index of that record's first. */
sill_status merger_seek_item(struct merger *merger, uint64_t item, const struct record **record,
                             uint64_t *first_item, sill_error *error);
/* Not after the last. */
sill_status merger_next_record(struct merger *merger, const struct record **record,
                               sill_error *error);

#endif
