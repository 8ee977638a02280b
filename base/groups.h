/* A store's key groups: how many there are, and which of them it owns. */
#ifndef BASE_GROUPS_H
#define BASE_GROUPS_H

#include "base/error.h"
#include "sill/store.h"

struct group_space {
    uint32_t count;
    sill_groups owned; /* Never empty. */
};

static inline bool groups_are_default(sill_groups groups)
{
    return groups.first == 0 && groups.end == 0;
}

static inline bool groups_are_empty(sill_groups groups)
{
    return groups.first >= groups.end;
}

static inline bool groups_equal(sill_groups a, sill_groups b)
{
    return a.first == b.first && a.end == b.end;
}

static inline bool groups_hold(sill_groups groups, uint32_t group)
{
    return group - groups.first < groups.end - groups.first;
}

static inline sill_groups groups_common(sill_groups a, sill_groups b)
{
    return (sill_groups){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

static inline bool group_space_is_sound(struct group_space space)
{
    return !groups_are_empty(space.owned) && space.owned.end <= space.count &&
           space.count <= SILL_GROUPS_MAX;
}

static inline bool group_spaces_equal(struct group_space a, struct group_space b)
{
    return a.count == b.count && groups_equal(a.owned, b.owned);
}

/* For groups that a caller has given. */
static inline sill_status groups_check(sill_groups groups, uint32_t count, sill_error *error)
{
    if (groups_are_empty(groups)) {
        return error_set(error, SILL_INVALID, "a range of groups from %u up to %u is empty",
                         groups.first, groups.end);
    }
    if (groups.end > count) {
        return error_set(error, SILL_INVALID, "there is no group %u: the last is %u",
                         groups.end - 1, count - 1);
    }
    return SILL_OK;
}

#endif
