#include "window/collections/tables.h"

#include <stdio.h>

#include "base/options.h"
#include "sill/collection.h"

/* The version of everything that collections and storage keep. */
#define FORMAT_PREFIX "format 1: "

enum {
    QUOTED_SIZE_MAX = 160
};

static sill_status refuse(const char *name, sill_bytes stored, sill_bytes wanted, sill_error *error)
{
    return error_set(error, SILL_INVALID, "\"%.*s\" was made as \"%.*s\", not \"%.*s\"",
                     QUOTED_SIZE_MAX, name, (int)size_min(stored.size, QUOTED_SIZE_MAX),
                     (const char *)stored.data, (int)size_min(wanted.size, QUOTED_SIZE_MAX),
                     (const char *)wanted.data);
}

sill_status claim_name(sill_store *store, const char *name, const char *description,
                       sill_groups *owned, sill_error *error)
{
    TRY(owned_groups(store, owned, error));
    char text[sizeof FORMAT_PREFIX + DESCRIPTION_SIZE_MAX];
    (void)snprintf(text, sizeof text, FORMAT_PREFIX "%s", description);
    return claim_settings(store, name, (sill_bytes){text, strlen(text)}, refuse, error);
}

sill_status check_key_span(const sill_span *span, sill_error *error)
{
    if (span->end > SILL_SPAN_PREFIX) {
        return error_set(error, SILL_INVALID, "%u is no sill_span_end", span->end);
    }
    TRY(CHECK_BYTES(span->from, "a span's start", SILL_ITEM_KEY_SIZE_MAX, error));
    return CHECK_BYTES(span->to, "a span's end", SILL_ITEM_KEY_SIZE_MAX, error);
}
