/* Opening windowed storage, and its calls that write or that name one slot. */
#include "window/storage/storage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/options.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"
#include "window/common/ordered.h"
#include "window/common/parts.h"
#include "window/storage/sessions.h"

static sill_status set_up(sill_storage *storage, sill_store *store, const char *name,
                          const sill_storage_options *given, sill_error *error)
{
    sill_storage_options options;
    TRY(options_read(&options, sizeof options, given, "sill_storage_options", error));
    TRY(options_check_flags(options.flags, SILL_STORAGE_SESSIONS, "sill_storage_options", error));
    if (options.bucket_span < 0) {
        return error_set(error, SILL_INVALID, "the bucket span must be at least 0");
    }
    const bool for_sessions = (options.flags & SILL_STORAGE_SESSIONS) != 0;
    char settings[SETTINGS_SIZE_MAX];
    (void)snprintf(settings, sizeof settings, SETTINGS_FORMAT ": %s storage, bucket span %" PRId64,
                   for_sessions ? "session" : "windowed", options.bucket_span);
    TRY(claim_open(&storage->claim, store, name, settings, error));

    sill_table_options table = SILL_TABLE_OPTIONS_INIT;
    if (for_sessions) {
        TRY(open_part(store, name, "index", &table, &storage->index.table, error));
        TRY(open_part(store, name, "values", &table, &storage->values, error));
    }
    table.flags = SILL_TABLE_TIME_MAJOR;
    table.bucket_span = options.bucket_span;
    return open_part(store, name, "slots", &table, &storage->slots, error);
}

sill_status sill_storage_open(sill_store *store, const char *name,
                              const sill_storage_options *options, sill_storage **storage,
                              sill_error *error)
{
    REQUIRE_ARGUMENT(storage, error);
    *storage = NULL;
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(name, error);

    sill_storage *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    const sill_status status = set_up(made, store, name, options, error);
    if (status != SILL_OK) {
        sill_storage_close(made);
        return status;
    }
    *storage = made;
    return SILL_OK;
}

static inline void for_each_buffer(sill_storage *storage, void (*act)(sill_buffer *buffer))
{
    act(&storage->keys[0]);
    act(&storage->keys[1]);
    act(&storage->found);
    act(&storage->bookmark);
}

void sill_storage_close(sill_storage *storage)
{
    if (storage == NULL) {
        return;
    }
    session_index_free(&storage->index);
    for_each_buffer(storage, sill_buffer_free);
    sill_page_free(&storage->rows);
    claim_close(&storage->claim);
    free(storage);
}

sill_status storage_leave(sill_storage *storage, sill_status status)
{
    for_each_buffer(storage, shrink_buffer);
    shrink_page(&storage->rows);
    return claim_leave(&storage->claim, status);
}

sill_status storage_check_window(sill_window window, sill_error *error)
{
    if (window.start >= window.end) {
        return error_set(error, SILL_INVALID,
                         "the window [%" PRId64 ",%" PRId64 ") must start before it ends",
                         window.start, window.end);
    }
    return SILL_OK;
}

sill_status storage_check_slot(const sill_storage *storage, const sill_slot *slot,
                               sill_error *error)
{
    if (storage == NULL || slot == NULL) {
        return error_set(error, SILL_INVALID, "the storage or the slot is NULL");
    }
    TRY(check_group(slot->group, storage->claim.owned, error));
    TRY(storage_check_window(slot->window, error));
    return CHECK_BYTES(slot->key, "a slot's key", SILL_ITEM_KEY_SIZE_MAX, error);
}

static sill_status encode_key(sill_buffer *to, int64_t start, sill_bytes key, sill_error *error)
{
    to->size = 0;
    TRY(append_ordered(to, start, error));
    return append_bytes(to, key, error);
}

sill_status storage_range(sill_storage *storage, sill_window window, sill_span span,
                          sill_range *range, sill_error *error)
{
    if (span.kind == SILL_SPAN_OPEN) { /* The keys end where the next start begins. */
        span = (sill_span){.from = span.from, .kind = SILL_SPAN_PREFIX};
    }
    TRY(encode_key(&storage->keys[0], window.start, span.from, error));
    TRY(encode_key(&storage->keys[1], window.start, span.to, error));
    *range = (sill_range)SILL_RANGE_ALL;
    range->time_first = range->time_last = window.end - 1;
    range->key =
        (sill_span){bytes_of(&storage->keys[0]), bytes_of(&storage->keys[1]), span.kind, 0};
    return SILL_OK;
}

sill_status storage_decode(const sill_storage *storage, const sill_row *row, sill_stored *stored,
                           sill_error *error)
{
    struct reader key = reader_of(row->address.key);
    *stored = (sill_stored){.slot.group = row->address.group, .value = row->value};
    stored->slot.window.start = read_ordered(&key);
    stored->slot.key = read_bytes(&key, key.left);
    if (key.failed || row->address.time == INT64_MAX ||
        stored->slot.window.start > row->address.time ||
        (storage->values != NULL && row->value.size != sizeof stored->session)) {
        return error_malformed(error);
    }
    stored->slot.window.end = row->address.time + 1;
    stored->session = storage->values != NULL ? (int64_t)load_le64(row->value.data) : 0;
    return SILL_OK;
}

static sill_status apply_to_slot(sill_storage *storage, const sill_slot *slot, sill_op_kind kind,
                                 sill_bytes value, sill_buffer *result, sill_error *error)
{
    sill_buffer *key = &storage->keys[0];
    TRY(encode_key(key, slot->window.start, slot->key, error));
    sill_op op = {{.key = bytes_of(key), .time = slot->window.end - 1, .group = slot->group},
                  value,
                  .kind = (uint16_t)kind};
    TRY(sill_table_apply(storage->slots, &op, 1, result, error));
    return op.status;
}

sill_status storage_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                        sill_error *error)
{
    return apply_to_slot(storage, slot, SILL_OP_PUT, value, NULL, error);
}

sill_status storage_delete(sill_storage *storage, const sill_slot *slot, sill_error *error)
{
    TRY(apply_to_slot(storage, slot, SILL_OP_DELETE, (sill_bytes){NULL, 0}, NULL, error));
    return SILL_OK;
}

sill_status sill_storage_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                             sill_error *error)
{
    TRY(storage_check_slot(storage, slot, error));
    TRY(CHECK_BYTES(value, "a value", SILL_VALUE_SIZE_MAX, error));
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, storage->values != NULL
                                      ? session_slot_put(storage, slot, value, error)
                                      : storage_put(storage, slot, value, error));
}

sill_status sill_storage_get(sill_storage *storage, const sill_slot *slot, sill_buffer *value,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(value, error);
    value->size = 0;
    TRY(storage_check_slot(storage, slot, error));
    TRY(claim_enter(&storage->claim, error));
    const sill_bytes none = {NULL, 0};
    return storage_leave(storage,
                         storage->values != NULL
                             ? session_slot_get(storage, slot, value, error)
                             : apply_to_slot(storage, slot, SILL_OP_GET, none, value, error));
}

sill_status sill_storage_remove(sill_storage *storage, const sill_slot *slot, sill_error *error)
{
    TRY(storage_check_slot(storage, slot, error));
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, storage->values != NULL
                                      ? session_slot_remove(storage, slot, error)
                                      : storage_delete(storage, slot, error));
}

static sill_status remove_window(sill_storage *storage, sill_window window, sill_error *error)
{
    sill_range range;
    TRY(storage_range(storage, window, (sill_span)SILL_SPAN_ALL, &range, error));
    TRY(session_slots_forget(storage, &range, error));
    return sill_table_delete_range(storage->slots, &range, error);
}

sill_status sill_storage_remove_window(sill_storage *storage, sill_window window, sill_error *error)
{
    REQUIRE_ARGUMENT(storage, error);
    TRY(storage_check_window(window, error));
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, remove_window(storage, window, error));
}

static sill_status purge(sill_storage *storage, int64_t horizon, sill_error *error)
{
    if (horizon > INT64_MIN) {
        sill_range range = SILL_RANGE_ALL;
        range.time_last = horizon - 1;
        TRY(session_slots_forget(storage, &range, error));
    }
    return sill_table_purge(storage->slots, horizon, error);
}

sill_status sill_storage_purge(sill_storage *storage, int64_t horizon, sill_error *error)
{
    REQUIRE_ARGUMENT(storage, error);
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, purge(storage, horizon, error));
}
