/* How far a run has come: all that it keeps in a checkpoint besides the windows.
 *
 * It is stored as the checkpoint's metadata, in lines of text that `sill inspect` can show:
 *
 *     sill-run 1               the format and its version
 *     --key "origin"           the query, as query_describe() puts it
 *     file SIZE HASH           one line for each input, in order; "pipe" for what is not a file
 *     decimal_marks .,?        of the value columns, as in local_number.h
 *     rows_counted 1200        one line for each number in the table in progress.c */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "input/table.h"
#include "jump.h"
#include "output/outputs.h"

struct input_identity {
    bool is_pipe;                   /* It cannot be read a second time. */
    struct fingerprint fingerprint; /* Of a pipe, once it has ended. */
};

/* Every row that was read is in exactly one of the first four. */
struct tally {
    uint64_t counted;
    uint64_t late;
    uint64_t in_no_window;
    uint64_t set_aside;
    uint64_t partly_late; /* Among those counted. */
    uint64_t results;
};

/* Starts from all zeros and ends with progress_free(). */
struct progress {
    struct text query;
    struct input_identity *inputs;
    size_t input_count;

    uint64_t inputs_done;
    struct place place;   /* In the next input, after its last row that is in the tally. */
    struct habits habits; /* Of that input, as they were at that place. */
    int64_t newest_us;    /* Among the rows that were not set aside; INT64_MIN at first. */
    struct jump jump;
    struct tally tally;
    struct fingerprint outputs[OUTPUT_KINDS]; /* Of size 0 for what is not a regular file. */
    uint64_t output_files;          /* A bit for each that is one, since a file may be empty too. */
    struct fingerprint late_header; /* The header that the next late row would stand under. */
    struct fingerprint bad_header;
    uint64_t finished; /* 1 once every window has fired; else 0. */
};

static inline uint64_t tally_rows(const struct tally *tally)
{
    return tally->counted + tally->late + tally->in_no_window + tally->set_aside;
}

void progress_encode(const struct progress *progress, struct text *out);
/* Returns false for metadata that this version of `sill run` did not write. */
bool progress_decode(struct progress *progress, struct slice metadata);
void progress_free(struct progress *progress);

#endif
