/* What keeps state right in a store that owns only some groups, or was imported from several.
 *
 * Entries go with their group, so nothing about all keys may be an entry. Such things are table
 * metadata, of which an imported table has a share from each source (sill_share). */
#ifndef WINDOW_SHARES_H
#define WINDOW_SHARES_H

#include "sill/scan.h"

static inline bool groups_hold(sill_groups groups, uint32_t group)
{
    return group - groups.first < groups.end - groups.first;
}

static inline sill_range range_of_groups(sill_groups groups)
{
    sill_range range = SILL_RANGE_ALL;
    range.group_first = groups.first;
    range.group_last = groups.end - 1;
    return range;
}

sill_status owned_groups(sill_store *store, sill_groups *owned, sill_error *error);
sill_status check_group(uint32_t group, sill_groups owned, sill_error *error);

/* The share that holds `group`, which the store must own. `metadata` may be NULL. */
sill_status share_of_group(sill_table *table, uint32_t group, sill_share *share,
                           sill_buffer *metadata, sill_error *error);

/* Says how the settings of `name` differ from those that are wanted. */
typedef sill_status settings_refusal(const char *name, sill_bytes stored, sill_bytes wanted,
                                     sill_error *error);

/* Opens the empty table NAME/settings, and keeps `wanted` as its metadata. If any of its shares has
 * other settings, it returns what `refuse` does. */
sill_status claim_settings(sill_store *store, const char *name, sill_bytes wanted,
                           settings_refusal *refuse, sill_error *error);

#endif
