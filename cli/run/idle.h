/* Keeps the time of a pipe's silence, for what a run does when no rows come. */
#ifndef CLI_IDLE_H
#define CLI_IDLE_H

#include "reader.h"

/* Starts from all zeros. */
struct idle {
    int64_t heard_us; /* On the steady clock. */
    bool has_closed_windows;
    bool has_told_of_doubt;
};

/* Call it after each fill of a pipe. It hurries the reader if that is due, and returns true once in
 * a silence that outlasts --idle-timeout, when the rows that can be judged have been. */
bool idle_note_fill(struct idle *idle, struct reader *reader, bool grew);

/* The watermark that closes the windows of every row up to a time. */
int64_t idle_watermark(const struct query *query, int64_t newest_us);

#endif
