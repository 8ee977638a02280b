/* Rows turned into events, gathered so that the store can overlap their cache misses. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "table.h"

enum {
    BATCH_ROWS_MAX = 512,
    /* Of what the events point to. The row that reaches it is the last. */
    BATCH_BYTES_MAX = 64 * 1024
};

struct batch_row {
    struct slice record; /* In the table's buffer. */
    uint64_t line;
    /* Where reading resumes if a checkpoint holds the rows up to and including this one. */
    struct place end;
};

struct batch {
    const struct query *query;
    uint64_t first_row;  /* How many rows the run has read before these. */
    uint64_t raw_offset; /* How far the input had been read by then, before any unpacking. */
    size_t count;
    sill_event events[BATCH_ROWS_MAX];
    struct batch_row rows[BATCH_ROWS_MAX];

    /* A batch ends where a habit is learned or a row is set aside, so these follow all its rows. */
    struct habits habits;
    bool has_aside;
    struct batch_row aside;
    struct text complaint; /* Why that row was set aside, if that is to be told. */

    /* What the events point to. */
    sill_value *values;
    struct text keys;
    struct text value_bytes;
    sill_window *windows; /* NULL unless they are local ones. */
    size_t window_count;
};

struct batch *batch_new(const struct query *query);
void batch_free(struct batch *batch); /* NULL is allowed. */

static inline size_t batch_bytes(const struct batch *batch)
{
    return batch->keys.size + batch->value_bytes.size + batch->window_count * sizeof(sill_window) +
           batch->count * batch->query->value_count * sizeof(sill_value);
}

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->count == BATCH_ROWS_MAX || batch_bytes(batch) >= BATCH_BYTES_MAX;
}

/* Whether a row took it far past the limit, even one that it then gave back. */
static inline bool batch_is_huge(const struct batch *batch)
{
    return batch_bytes(batch) > 2 * BATCH_BYTES_MAX ||
           batch->keys.capacity + batch->value_bytes.capacity > 8 * BATCH_BYTES_MAX;
}

static inline struct batch_row batch_row_of(const struct table *table)
{
    return (struct batch_row){table->record.bytes, table->record.start.line, table->buffer.place};
}

/* Empties it. */
void batch_begin(struct batch *batch, uint64_t first_row);

/* Adds the table's last record, whose time has been read. With a fault it adds nothing. */
struct fault batch_add_record(struct batch *batch, struct table *table, int64_t time_us);

/* Makes the events ready for use. Nothing more can be added until it begins again. */
void batch_seal(struct batch *batch);

#endif
