/* Whose state something is. */
#ifndef WINDOW_COMMON_OWNER_H
#define WINDOW_COMMON_OWNER_H

#include "sill/scan.h"
#include "sill/windows.h"

/* A key in its group. */
struct owner {
    sill_bytes key;
    uint32_t group;
};

static inline struct owner owner_of_row(const sill_row *row)
{
    return (struct owner){row->address.key, row->address.group};
}

static inline struct owner owner_of_event(const sill_event *event)
{
    return (struct owner){event->key, event->group};
}

/* The span of just these bytes. */
static inline sill_span span_of(sill_bytes bytes)
{
    return (sill_span){.from = bytes, .to = bytes, .kind = SILL_SPAN_THROUGH};
}

static inline sill_range range_of_owner(struct owner owner)
{
    sill_range range = SILL_RANGE_ALL;
    range.group_first = owner.group;
    range.group_last = owner.group;
    range.key = span_of(owner.key);
    return range;
}

#endif
