#include "window/common/keyed.h"

#include "base/options.h"
#include "sill/collection.h"

sill_status check_key_span(const sill_span *span, sill_error *error)
{
    if (span->kind > SILL_SPAN_PREFIX) {
        return error_set(error, SILL_INVALID, "%u is no sill_span_kind", span->kind);
    }
    TRY(CHECK_BYTES(span->from, "a span's start", SILL_ITEM_KEY_SIZE_MAX, error));
    return CHECK_BYTES(span->to, "a span's end", SILL_ITEM_KEY_SIZE_MAX, error);
}
