/* Copies the rows that came too late to --late-output, byte for byte, under their header. */
#ifndef CLI_LATE_ROWS_H
#define CLI_LATE_ROWS_H

#include "output.h"

/* Writes an input's header, unless it is the one that the output is under already. `current` is
 * that one's fingerprint, or zeros at first. */
enum outcome late_rows_write_header(struct output *output, struct slice header,
                                    struct fingerprint *current);

/* `record` has its line ending. Neither call does anything to an output that is not wanted. */
enum outcome late_rows_write(struct output *output, struct slice record);

#endif
