/* Copies rows to --late-output and --bad-rows as they were read, under their header. */
#ifndef CLI_ROW_COPIES_H
#define CLI_ROW_COPIES_H

#include "output.h"

/* Writes an input's header, if it has one and the output is not under that already. `current` is
 * that one's fingerprint, or zeros at first. */
enum outcome row_copies_write_header(struct output *output, struct slice header,
                                     struct fingerprint *current);

/* A record without a line ending is an element of a JSON array, and becomes a line of its own.
 * Neither call does anything to an output that is not wanted. */
enum outcome row_copies_write(struct output *output, struct slice record);

#endif
