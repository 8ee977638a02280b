/* What collections and windowed storage both need: bounds on keys, pages and idle memory. */
#ifndef WINDOW_COMMON_KEYED_H
#define WINDOW_COMMON_KEYED_H

#include "base/bytes.h"
#include "window/common/damage.h"
#include "window/common/shares.h"

enum {
    PAGE_ITEMS_DEFAULT = 4096,
    PAGE_BYTES_MAX = 256 << 10, /* One item may pass it. */
    IDLE_BUFFER_BYTES_MAX = 2 * PAGE_BYTES_MAX,
};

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
