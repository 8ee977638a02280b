/* Rows turned into events, gathered so that the store can overlap their cache misses. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "header.h"

enum {
    BATCH_ROWS_MAX = 512,
    /* A batch ends with the row that reaches one of these. */
    BATCH_BYTES_MAX = 256 * 1024,
    BATCH_WINDOWS_MAX = 16 * 1024
};

struct batch_row {
    struct slice record; /* In the reader's buffer. */
    /* Where reading resumes if a checkpoint holds the rows up to and including this one. */
    struct csv_place end;
};

struct batch {
    const struct query *query;
    uint64_t first_row; /* How many rows the run has read before these. */
    size_t count;
    sill_event events[BATCH_ROWS_MAX];
    struct batch_row rows[BATCH_ROWS_MAX];

    /* What the events point to. */
    sill_value *values;
    struct text keys;
    struct text value_bytes;
    sill_window *windows; /* NULL unless they are local ones. */
    size_t window_count;
};

struct batch *batch_new(const struct query *query, uint64_t first_row);
void batch_free(struct batch *batch); /* NULL is allowed. */

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->count == BATCH_ROWS_MAX || batch->window_count >= BATCH_WINDOWS_MAX ||
           batch->keys.size + batch->value_bytes.size >= BATCH_BYTES_MAX;
}

/* Adds the reader's last record, or reports a bad row and adds nothing. */
enum outcome batch_add_record(struct batch *batch, struct csv *csv, const struct header *header);

/* Makes the events ready for use. Nothing more can be added until the batch is cleared. */
void batch_seal(struct batch *batch);
void batch_clear(struct batch *batch);

#endif
