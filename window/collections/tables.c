#include "window/collections/tables.h"

#include <stdio.h>

#include "base/options.h"
#include "sill/collections.h"
#include "window/buffers.h"
#include "window/storage.h"

/* The version of everything that collections and storage keep. */
#define FORMAT_PREFIX "format 1: "

enum {
    QUOTED_SIZE_MAX = 160
};

sill_status claim_name(sill_store *store, const char *name, const char *description,
                       uint32_t *group_count, sill_error *error)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(sill_store_get_stats(store, &stats, error));
    *group_count = stats.group_count;

    char text[sizeof FORMAT_PREFIX + DESCRIPTION_SIZE_MAX];
    (void)snprintf(text, sizeof text, FORMAT_PREFIX "%s", description);
    const sill_bytes wanted = {text, strlen(text)};
    const sill_table_options plain = SILL_TABLE_OPTIONS_INIT;
    sill_table *table = NULL;
    TRY(open_part(store, name, "settings", &plain, &table, error));

    sill_buffer stored = {0};
    sill_status status = sill_table_get_metadata(table, &stored, error);
    if (status == SILL_OK && stored.size == 0) {
        status = sill_table_set_metadata(table, wanted, error);
    } else if (status == SILL_OK && !bytes_equal(bytes_of(&stored), wanted)) {
        status = error_set(error, SILL_INVALID, "\"%.*s\" was made as \"%.*s\", not \"%.*s\"",
                           QUOTED_SIZE_MAX, name, (int)size_min(stored.size, QUOTED_SIZE_MAX),
                           (const char *)stored.data, QUOTED_SIZE_MAX, text);
    }
    sill_buffer_free(&stored);
    return status;
}

sill_status check_group(uint32_t group, uint32_t group_count, sill_error *error)
{
    if (group >= group_count) {
        return error_set(error, SILL_INVALID, "group %u is not below the store's group count, %u",
                         group, group_count);
    }
    return SILL_OK;
}

sill_status check_key_span(const sill_span *span, sill_error *error)
{
    if (span->end > SILL_SPAN_PREFIX) {
        return error_set(error, SILL_INVALID, "%u is no sill_span_end", span->end);
    }
    TRY(CHECK_BYTES(span->from, "a span's start", SILL_ITEM_KEY_SIZE_MAX, error));
    return CHECK_BYTES(span->to, "a span's end", SILL_ITEM_KEY_SIZE_MAX, error);
}
