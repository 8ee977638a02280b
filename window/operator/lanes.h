/* A lane is a range of groups with a progress (window/time/progress.h) of its own. An operator has
 * one, except that a rescale gives it one from each source, until their watermarks and clocks have
 * met.
 *
 * The lanes are the metadata of NAME/progress, one after another, so they go wherever their groups
 * go. A share of an imported table has all the lanes of its source, and loading cuts them to size.
 * The table's entries are the accumulators of open folds, which metadata has no room for. */
#ifndef WINDOW_OPERATOR_LANES_H
#define WINDOW_OPERATOR_LANES_H

#include "window/time/progress.h"

/* Start from zeros, with the first two set. */
struct lanes {
    sill_table *table;
    sill_groups owned;

    struct progress *at; /* By group. Together they have all that are owned. */
    size_t count;
    sill_buffer memory; /* Of `at`, and of spare lanes behind it that keep their buffers. */
    bool had_fold;      /* These two are as at the last load or save. */
    sill_buffer loaded;
    sill_buffer encoded;
};

sill_status lanes_load(struct lanes *lanes, sill_error *error);
/* Sets `changed`, and writes nothing if that is false. */
sill_status lanes_save(struct lanes *lanes, bool *changed, sill_error *error);
/* Makes one of the lane at `index` and the next, which must be level with it. */
void lanes_join(struct lanes *lanes, size_t index);
void lanes_free(struct lanes *lanes);

#endif
