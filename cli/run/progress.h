/* How far a run has come: all that it keeps in a checkpoint besides the windows.
 *
 * It is stored as the checkpoint's metadata, in the lines of text that docs/command.md lists. Any
 * change to those needs a new version, and the older ones must still be read. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "input/table.h"
#include "jump.h"
#include "output/outputs.h"

enum {
    PROGRESS_VERSION = 1
};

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
    bool output_is_file[OUTPUT_KINDS];
    struct fingerprint outputs[OUTPUT_KINDS]; /* Of no bytes for what is not a regular file. */
    struct fingerprint late_header; /* The header that the next late row would stand under. */
    struct fingerprint bad_header;
    bool finished; /* Every window has fired. */
};

static inline uint64_t tally_rows(const struct tally *tally)
{
    return tally->counted + tally->late + tally->in_no_window + tally->set_aside;
}

void progress_encode(const struct progress *progress, struct text *out);
/* 0 for the metadata of another program. */
uint64_t progress_version_of(struct slice metadata);
/* Returns false unless it is of this version, and has every line. */
bool progress_decode(struct progress *progress, struct slice metadata);
void progress_free(struct progress *progress);

#endif
