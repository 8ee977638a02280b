/* One input while it is being read: its records, turned into batches of events.
 *
 * It touches nothing else of the run, so it can work on another thread (read_ahead.h). */
#ifndef CLI_READER_H
#define CLI_READER_H

#include "input/batch.h"
#include "settings.h"

struct reader {
    /* On cache lines of its own, because it changes with every row. */
    _Alignas(64) struct csv csv;
    struct header header;
    const struct settings *settings;
    uint64_t rows; /* How many the run has read, from earlier inputs too. */
    bool is_pipe;
    bool may_be_empty;
};

/* Reports the record for which csv_next() gave CSV_MALFORMED. */
enum outcome reader_reject_record(const struct reader *reader);

/* Fills the batch anew. It stops at a full batch, at the next checkpoint's row, or when the
 * buffered bytes run out, and `step` is the last that csv_next() gave. After a bad row, the batch
 * holds those before it. */
enum outcome reader_gather(struct reader *reader, struct batch *batch, enum csv_step *step);

#endif
