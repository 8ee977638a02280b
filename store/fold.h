/* Folding partial results into one value with a table's combiner. */
#ifndef STORE_FOLD_H
#define STORE_FOLD_H

#include "spill/merger.h"

struct fold {
    struct buffer value;
    bool started;
};

/* Explains a size from `combine` that no amount of room would satisfy. */
sill_status fold_check_size(const sill_combiner *combiner, size_t size, sill_error *error);

sill_status fold_add(struct fold *fold, const sill_combiner *combiner, sill_bytes later,
                     sill_error *error);
sill_status fold_record(struct fold *fold, const sill_combiner *combiner,
                        const struct record *record, sill_error *error);

/* Whether the merger's entry, of which `first` has just been read, is one plain value already. */
static inline bool is_folded(const struct merger *merger, const struct record *first)
{
    return (first->flags & RECORD_HAS_VALUE) != 0 && merger_is_at_last_record(merger);
}

/* Folds the merger's entry from `first` on. `value` borrows from the fold. */
sill_status fold_entry(struct fold *fold, const sill_combiner *combiner, struct merger *merger,
                       const struct record *first, sill_bytes *value, sill_error *error);

#endif
