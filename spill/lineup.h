/* Which of many cursors are at the first entry.
 *
 * Comparing addresses is slow and its outcome cannot be predicted, so each cursor has a code: about
 * seven bytes of its address, after a prefix that they share, and then its own index. A tournament
 * tree finds the lowest codes without a branch. Only the cursors with the same bytes as the winner,
 * the front, are put in order by their whole addresses. */
#ifndef SPILL_LINEUP_H
#define SPILL_LINEUP_H

#include "spill/cursor.h"
#include "spill/prefix.h"

struct lineup {
    struct heap *heap;
    enum order order;
    bool backward;
    struct cursor *const *cursors;
    size_t count;

    void *memory; /* For the three arrays. */
    size_t memory_leaves;
    size_t leaves;   /* A power of two. */
    uint64_t *codes; /* Node 1 is the root; the children of n are 2n and 2n + 1. */
    uint32_t
        *front; /* Not in the tree. Each is an index times two, plus 1 if it equals the last. */
    size_t front_count;
    uint64_t front_code;
    uint32_t *first; /* What lineup_take_first() gave, by index. */

    size_t prefix_size;
    uint64_t prefix[PREFIX_SHARED_MAX / 8];
    size_t false_ties; /* Since the prefix was chosen. */
};

void lineup_free(struct lineup *lineup);

/* Starts again from where the cursors are, which it borrows. */
sill_status lineup_start(struct lineup *lineup, struct cursor *const *cursors, size_t count,
                         sill_error *error);

/* In place of a start, for cursors that are all at one entry: lists them in `first`. */
sill_status lineup_take_all(struct lineup *lineup, size_t count, sill_error *error);

/* Takes out the cursors that are at the first entry, lists them in `first`, and says how many. */
size_t lineup_take_first(struct lineup *lineup);
/* Each of them must be put back, once it has moved, before the next are taken. */
void lineup_put_back(struct lineup *lineup, uint32_t index);

#endif
