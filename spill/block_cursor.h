/* A place among the blocks of a run, with the records of the block there, or of a few in a row.
 *
 * Seeks read through the file's mapping if it has one. Stepping from block to block always uses
 * pread, so that a long pass adds nothing to RSS. */
#ifndef SPILL_BLOCK_CURSOR_H
#define SPILL_BLOCK_CURSOR_H

#include "spill/run.h"
#include "spill/stretch.h"

struct block_cursor {
    struct run *run;
    struct read_budget *budget;
    struct segment_table *own_table; /* If the budget shares none. */
    size_t own_table_part;

    struct block_place place;
    uint32_t end; /* In the segment. */
    bool loaded;
    struct buffer records;
    uint32_t cut_bytes; /* Of their last value. */
    size_t steps;       /* Forward, since the last seek. */

    struct buffer window; /* Bytes of a file. */
    const struct run_file *window_file;
    uint64_t window_offset;
    size_t read_ahead_bytes;
    bool has_stretch; /* For the blocks from `end` on. */
    struct stretch stretch;
};

void block_cursor_init(struct block_cursor *cursor, struct run *run, struct read_budget *budget);
void block_cursor_free(struct block_cursor *cursor);

/* To the last block that starts before the bound, or else the run's first. */
sill_status block_cursor_seek(struct block_cursor *cursor, const struct bound *bound,
                              sill_error *error);
sill_status block_cursor_jump(struct block_cursor *cursor, struct block_place place,
                              sill_error *error);
/* Both return SILL_NOT_FOUND at the run's end, and stay where they are. */
sill_status block_cursor_next(struct block_cursor *cursor, sill_error *error);
sill_status block_cursor_previous(struct block_cursor *cursor, sill_error *error);

/* Frees the buffers. Waking loads the block that holds `offset` of the old records, and makes that
 * an offset in the new ones. */
void block_cursor_sleep(struct block_cursor *cursor);
sill_status block_cursor_wake(struct block_cursor *cursor, size_t *offset, sill_error *error);

static inline struct run_file *block_cursor_file(const struct block_cursor *cursor)
{
    return cursor->run->parts[cursor->place.part].file;
}

/* An index may be read from the disk again long after it was checked. So the blocks that it leads
 * to, which are checked on every read, must bear it out. This is for when they do not. */
static inline sill_status block_cursor_misled(const struct block_cursor *cursor, sill_error *error)
{
    return run_file_damaged(block_cursor_file(cursor), "an index leads to the wrong block", error);
}

static inline size_t block_cursor_bytes(const struct block_cursor *cursor)
{
    return cursor->records.capacity + cursor->window.capacity + cursor->stretch.records.capacity;
}

#endif
