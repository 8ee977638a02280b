#include "window/common/shares.h"

sill_status check_group(uint32_t group, sill_groups owned, sill_error *error)
{
    if (!groups_hold(owned, group)) {
        return error_set(error, SILL_INVALID, "group %u is not the store's, which owns %u to %u",
                         group, owned.first, owned.end - 1);
    }
    return SILL_OK;
}

sill_status share_of_group(sill_table *table, uint32_t group, sill_share *share,
                           sill_buffer *metadata, sill_error *error)
{
    *share = (sill_share)SILL_SHARE_INIT;
    sill_status status = SILL_OK;
    for (size_t i = 0; status == SILL_OK && share->groups.end <= group; i++) {
        status = sill_table_share_at(table, i, share, metadata, error);
    }
    return status;
}
