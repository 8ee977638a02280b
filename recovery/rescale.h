/* Making one manifest of several, each clipped to some groups. No file is read: a run only has its
 * range of groups narrowed, and cursors give nothing outside that. The sources' groups are
 * disjoint, so their runs can be stacked in any order. */
#ifndef RECOVERY_RESCALE_H
#define RECOVERY_RESCALE_H

#include "recovery/manifest.h"

struct rescale_source {
    struct manifest manifest; /* Read up to its tables. */
    const char *directory;
    uint64_t token;     /* 0 if the caller gave the manifest. */
    sill_groups groups; /* Those to take, which may be none. */
};

/* Fills and finishes `result`, which has its id and groups. The sources are sorted by group. */
sill_status rescale(struct rescale_source *sources, size_t source_count, struct manifest *result,
                    sill_error *error);

#endif
