#include "window/shares.h"

#include "window/buffers.h"
#include "window/storage.h"

sill_status owned_groups(sill_store *store, sill_groups *owned, sill_error *error)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(sill_store_get_stats(store, &stats, error));
    *owned = stats.groups;
    return SILL_OK;
}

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

static sill_status match_shares(sill_table *table, const char *name, sill_bytes wanted,
                                settings_refusal *refuse, sill_buffer *stored, sill_error *error)
{
    sill_share share = SILL_SHARE_INIT;
    size_t count = 0;
    size_t matches = 0;
    sill_status status;
    for (; (status = sill_table_share_at(table, count, &share, stored, error)) == SILL_OK;
         count++) {
        if (stored->size > 0 && !bytes_equal(bytes_of(stored), wanted)) {
            return refuse(name, bytes_of(stored), wanted, error);
        }
        matches += stored->size > 0;
    }
    TRY(status);
    /* A share is empty if no source had its groups, or none with this name in it. */
    status = matches < count ? sill_table_set_metadata(table, wanted, error) : SILL_OK;
    return status == SILL_READ_ONLY && matches > 0 ? SILL_OK : status;
}

sill_status claim_settings(sill_store *store, const char *name, sill_bytes wanted,
                           settings_refusal *refuse, sill_error *error)
{
    const sill_table_options plain = SILL_TABLE_OPTIONS_INIT;
    sill_table *table = NULL;
    TRY(open_part(store, name, "settings", &plain, &table, error));
    sill_buffer stored = {0};
    const sill_status status = match_shares(table, name, wanted, refuse, &stored, error);
    sill_buffer_free(&stored);
    return status;
}
