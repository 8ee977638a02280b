/* What collections and windowed storage both need of their tables. */
#ifndef WINDOW_COLLECTIONS_TABLES_H
#define WINDOW_COLLECTIONS_TABLES_H

#include "base/bytes.h"
#include "window/damage.h"
#include "window/shares.h"

enum {
    DESCRIPTION_SIZE_MAX = SILL_NAME_SIZE_MAX + 256,
    PAGE_ITEMS_DEFAULT = 4096,
    PAGE_BYTES_MAX = 256 << 10, /* One item may pass it. */
    IDLE_BUFFER_BYTES_MAX = 2 * PAGE_BYTES_MAX,
};

/* Claims `description`, a line of text, as the settings of `name`. Also gives the groups that the
 * store owns, for check_group(). */
sill_status claim_name(sill_store *store, const char *name, const char *description,
                       sill_groups *owned, sill_error *error);

sill_status check_key_span(const sill_span *span, sill_error *error);

/* These free working memory that one large value has grown, so that idle handles stay small. */
static inline void shrink_buffer(sill_buffer *buffer)
{
    if (buffer->capacity > IDLE_BUFFER_BYTES_MAX) {
        sill_buffer_free(buffer);
    }
}

static inline void shrink_page(sill_page *page)
{
    if (page->byte_memory.capacity > IDLE_BUFFER_BYTES_MAX) {
        sill_page_free(page);
    }
}

/* Files have checksums, so such an entry was written straight to the table. */
static inline sill_status error_malformed(sill_error *error)
{
    return state_is_damaged("an entry of a collection or a storage", error);
}

#endif
