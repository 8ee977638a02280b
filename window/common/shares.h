/* What keeps state right in a store that owns only some groups, or was imported from several.
 *
 * Entries go with their group, so nothing about all keys may be an entry. Such things are table
 * metadata, of which an imported table has a share from each source (sill_share). */
#ifndef WINDOW_COMMON_SHARES_H
#define WINDOW_COMMON_SHARES_H

#include "base/groups.h"
#include "sill/scan.h"

static inline sill_range range_of_groups(sill_groups groups)
{
    sill_range range = SILL_RANGE_ALL;
    range.group_first = groups.first;
    range.group_last = groups.end - 1;
    return range;
}

sill_status check_group(uint32_t group, sill_groups owned, sill_error *error);

/* The share that holds `group`, which the store must own. `metadata` may be NULL. */
sill_status share_of_group(sill_table *table, uint32_t group, sill_share *share,
                           sill_buffer *metadata, sill_error *error);

#endif
