/* A cursor over the records of a run. */
#ifndef SPILL_RUN_CURSOR_H
#define SPILL_RUN_CURSOR_H

#include "spill/run.h"

/* NULL if there is no memory. It borrows both arguments. */
struct cursor *run_cursor_new(struct run *run, struct read_budget *budget);
/* NULL is allowed. */
void run_cursor_free(struct cursor *cursor);

/* Moves to the first record of exactly this entry, or returns SILL_NOT_FOUND. `place` is its block,
 * or NULL if that is not known. */
sill_status run_cursor_find(struct cursor *cursor, const sill_address *address,
                            const struct block_place *place, sill_error *error);

#endif
