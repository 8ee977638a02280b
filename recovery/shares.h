/* Shares: a value for each stretch of the groups that a store owns, so that what its sources said
 * of their groups can stand side by side. In order, until the bytes end:
 *
 *   u32    the group before which it ends
 *   sized  the value
 *
 * Groups past the last share have an empty value, so no bytes at all are one empty share. */
#ifndef RECOVERY_SHARES_H
#define RECOVERY_SHARES_H

#include "base/buffer.h"
#include "base/groups.h"

struct share {
    sill_groups groups;
    sill_bytes value;
};

/* For bytes from a file. The calls below take only sound ones. */
bool shares_are_sound(sill_bytes shares, sill_groups owned, size_t value_size_max);

/* The share that has `group`, which must be owned. */
struct share shares_find(sill_bytes shares, sill_groups owned, uint32_t group);

struct shares_builder {
    struct buffer bytes;
    size_t last; /* Where the last share starts. */
};

/* Gives `value` to the groups from the last share's end up to `end`. Equal neighbours become one,
 * so that stores which are split and joined again are as they were. */
void shares_add(struct shares_builder *builder, uint32_t end, sill_bytes value);

/* Fills an empty buffer with one share. */
sill_status shares_assign(struct buffer *shares, sill_groups owned, sill_bytes value,
                          sill_error *error);

/* Horizons are shares of an i64, in which an empty value says nothing. */
static inline int64_t share_horizon(struct share share, int64_t lowest)
{
    const int64_t own = share.value.size == 8 ? (int64_t)load_le64(share.value.data) : lowest;
    return own > lowest ? own : lowest;
}

struct horizon_span {
    int64_t lowest;
    int64_t highest;
};
struct horizon_span shares_horizon_span(sill_bytes horizons, sill_groups owned, int64_t lowest);

#endif
