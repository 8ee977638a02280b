/* One input while it is being read: its records, turned into batches of events.
 *
 * It touches nothing else of the run, so it can work on another thread (read_ahead.h). */
#ifndef CLI_READER_H
#define CLI_READER_H

#include "input/batch.h"
#include "input/inquiry.h"
#include "input/layout.h"
#include "input/roll_call.h"
#include "progress.h"
#include "settings.h"

enum {
    ASIDES_EXPLAINED = 10 /* Only so many rows that are set aside get a message. */
};

/* Why a pipe's rows should not wait for those after them. */
enum hurry {
    HURRY_NONE,
    HURRY_IDLE,
    HURRY_STOP,
};

struct reader {
    /* On cache lines of its own, because it changes with every row. */
    _Alignas(64) struct table table;
    const struct settings *settings;
    struct source *source;
    uint64_t rows;        /* How many the run has read, from earlier inputs too. */
    uint64_t rows_before; /* From those alone; UINT64_MAX if it resumes within this one. */
    int64_t newest_us;    /* The time of the newest row that was not set aside. */
    enum hurry hurry;     /* For the caller to set. */

    struct layout_search search;
    struct roll_call roll_call;
    struct inquiry inquiry;
    struct text doubt; /* What the inquiry is to settle, as a message. */
    uint64_t asides_explained;
    bool has_asked_of_separators;

    /* The last verdict on skew, for when its row is read again. */
    bool has_verdict;
    bool is_lone;
    uint64_t judged_offset;
};

/* For the input that `progress` is at. It borrows the source. */
void reader_open(struct reader *reader, const struct settings *settings,
                 const struct progress *progress, struct source *source);
void reader_close(struct reader *reader);

/* Finds the layout, and the place that `progress` has reached. Takes steps as layout_find() does.
 */
enum outcome reader_prepare(struct reader *reader, const struct progress *progress,
                            enum step *step);

/* Fills the batch anew. `step` is then STEP_NEEDS_BYTES, STEP_END, or STEP_RECORD if there is more
 * at hand. After a bad row, the batch holds those before it. */
enum outcome reader_gather(struct reader *reader, struct batch *batch, enum step *step);

#endif
