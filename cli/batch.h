/* Rows turned into events, gathered so that the store can overlap their cache misses. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "header.h"

enum {
    BATCH_ROWS_MAX = 512,
    BATCH_KEY_BYTES_MAX = 256 * 1024
};

struct batch {
    const struct query *query;
    size_t count;
    sill_event events[BATCH_ROWS_MAX];
    /* Where reading resumes if a checkpoint holds the events up to and including this one. */
    struct csv_place ends[BATCH_ROWS_MAX];
    sill_value *values;
    struct text keys;
};

struct batch *batch_new(const struct query *query);
void batch_free(struct batch *batch); /* NULL is allowed. */

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->count == BATCH_ROWS_MAX || batch->keys.size >= BATCH_KEY_BYTES_MAX;
}

/* Adds the reader's last record, or reports a bad row and adds nothing. */
enum outcome batch_add_record(struct batch *batch, struct csv *csv, const struct header *header);

/* Makes the events ready for use. Nothing more can be added until the batch is cleared. */
void batch_seal(struct batch *batch);
void batch_clear(struct batch *batch);

#endif
