/* A cursor over a run. It holds one block at a time.
 *
 * Seeks read through the file's mapping if it has one. Stepping from block to block always uses
 * pread, so that a long pass adds nothing to RSS. */
#ifndef SPILL_RUN_CURSOR_H
#define SPILL_RUN_CURSOR_H

#include "spill/run.h"

/* NULL if there is no memory. It borrows both arguments. */
struct cursor *run_cursor_new(struct run *run, struct read_budget *budget);
/* NULL is allowed. */
void run_cursor_free(struct cursor *cursor);

/* Moves to the first record of exactly this entry, or returns SILL_NOT_FOUND. */
sill_status run_cursor_find(struct cursor *cursor, const sill_address *address, sill_error *error);

#endif
