/* Reads, unpacks and parses a file on a helper thread, a few batches ahead of the windows.
 *
 * Pipes are not read so: a row taken out of one must be in the checkpoint that a stop takes. */
#ifndef CLI_READ_AHEAD_H
#define CLI_READ_AHEAD_H

#include "reader.h"

struct read_ahead;

/* The helper has the reader until read_ahead_end(). NULL if there is no thread to be had. */
struct read_ahead *read_ahead_start(struct reader *reader);
void read_ahead_end(struct read_ahead *ahead);

/* Gives the next batch, which is valid until the next call, and the outcome of reading it, as
 * reader_gather() would. None follows a failure or the last. */
enum outcome read_ahead_next(struct read_ahead *ahead, struct batch **batch, bool *is_last);

#endif
