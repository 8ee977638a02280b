#include "window/storage/sessions.h"

#include <inttypes.h>

#include "window/common/buffers.h"
#include "window/common/keyed.h"

enum {
    FORGET_ROWS = 1024
};

sill_status session_slots_require(const sill_storage *storage, sill_error *error)
{
    return storage->values != NULL
               ? SILL_OK
               : error_set(error, SILL_INVALID, "this storage lacks SILL_STORAGE_SESSIONS");
}

static sill_address value_address(const sill_slot *slot, int64_t id)
{
    return (sill_address){.key = slot->key, .time = id, .group = slot->group};
}

static sill_status select_key(sill_storage *storage, const sill_slot *slot, sill_error *error)
{
    const struct owner owner = {.key = slot->key, .group = slot->group};
    return session_index_select(&storage->index, owner, error);
}

/* Selects the slot's key, and finds the session with just its bounds. */
static sill_status find_exactly(sill_storage *storage, const sill_slot *slot,
                                struct session *session, sill_error *error)
{
    TRY(select_key(storage, slot, error));
    const sill_status status =
        session_index_get(&storage->index, slot->window.start, session, error);
    return status == SILL_OK && session->end != slot->window.end ? SILL_NOT_FOUND : status;
}

/* The index also counts sessions that only touch the window. */
static sill_status find_overlapping(sill_storage *storage, sill_window window,
                                    struct session *found, size_t capacity, size_t *count,
                                    sill_error *error)
{
    return session_index_find(&storage->index, window.start + 1, window.end - 1, found, capacity,
                              count, error);
}

/* `moving` is the session that is to have the window, if it exists already. */
static sill_status require_free(sill_storage *storage, sill_window window,
                                const struct session *moving, sill_error *error)
{
    struct session found[2];
    size_t count = 0;
    TRY(find_overlapping(storage, window, found, 2, &count, error));
    for (size_t i = 0; i < count; i++) {
        if (moving == NULL || found[i].id != moving->id) {
            return error_set(error, SILL_INVALID,
                             "[%" PRId64 ",%" PRId64 ") would overlap the session [%" PRId64
                             ",%" PRId64 "); remove or migrate that one first",
                             window.start, window.end, found[i].start, found[i].end);
        }
    }
    return SILL_OK;
}

static sill_status put_id(sill_storage *storage, const sill_slot *slot, int64_t id,
                          sill_error *error)
{
    return storage_put(storage, slot, (sill_bytes){&id, sizeof id}, error);
}

/* A session's id is its first start, or the next that no session of its key has. That needs no
 * counter, so a key without sessions leaves nothing behind. */
static sill_status pick_id(sill_storage *storage, const sill_slot *slot, int64_t *id,
                           sill_error *error)
{
    for (*id = slot->window.start;; *id = (int64_t)((uint64_t)*id + 1)) {
        const sill_address address = value_address(slot, *id);
        const sill_status status =
            sill_table_get(storage->values, &address, &storage->found, error);
        if (status != SILL_OK) {
            return status == SILL_NOT_FOUND ? SILL_OK : status;
        }
    }
}

static sill_status begin_session(sill_storage *storage, const sill_slot *slot,
                                 struct session *session, sill_error *error)
{
    *session = (struct session){.start = slot->window.start, .end = slot->window.end};
    TRY(require_free(storage, slot->window, NULL, error));
    TRY(pick_id(storage, slot, &session->id, error));
    const sill_status status = put_id(storage, slot, session->id, error);
    return status == SILL_OK ? session_index_insert(&storage->index, session, error) : status;
}

sill_status session_slot_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                             sill_error *error)
{
    struct session session;
    sill_status status = find_exactly(storage, slot, &session, error);
    if (status == SILL_NOT_FOUND) {
        status = begin_session(storage, slot, &session, error);
    }
    if (status != SILL_OK) {
        return status;
    }
    const sill_address address = value_address(slot, session.id);
    return sill_table_put(storage->values, &address, value, error);
}

static sill_status get_value(sill_storage *storage, const sill_slot *slot, int64_t id,
                             sill_buffer *value, sill_error *error)
{
    const sill_address address = value_address(slot, id);
    const sill_status status = sill_table_get(storage->values, &address, value, error);
    return status == SILL_NOT_FOUND ? error_malformed(error) : status;
}

sill_status session_slot_get(sill_storage *storage, const sill_slot *slot, sill_buffer *value,
                             sill_error *error)
{
    struct session session;
    const sill_status status = find_exactly(storage, slot, &session, error);
    return status == SILL_OK ? get_value(storage, slot, session.id, value, error) : status;
}

sill_status session_slot_fetch(sill_storage *storage, sill_stored *stored, sill_error *error)
{
    TRY(get_value(storage, &stored->slot, stored->session, &storage->found, error));
    stored->value = bytes_of(&storage->found);
    return SILL_OK;
}

sill_status session_slot_find(sill_storage *storage, const sill_slot *near, sill_stored *found,
                              sill_error *error)
{
    if (near->window.start >= near->window.end) {
        return SILL_NOT_FOUND;
    }
    struct session session;
    size_t count = 0;
    TRY(select_key(storage, near, error));
    TRY(find_overlapping(storage, near->window, &session, 1, &count, error));
    if (count == 0) {
        return SILL_NOT_FOUND;
    }
    *found = (sill_stored){.slot = *near, .session = session.id};
    found->slot.window = (sill_window){session.start, session.end};
    return SILL_OK;
}

static sill_status forget(sill_storage *storage, const sill_slot *slot, sill_error *error)
{
    struct session session;
    const sill_status status = find_exactly(storage, slot, &session, error);
    if (status != SILL_OK) {
        return status;
    }
    const sill_address address = value_address(slot, session.id);
    TRY(sill_table_delete(storage->values, &address, error));
    return session_index_remove(&storage->index, session.start, error);
}

sill_status session_slot_remove(sill_storage *storage, const sill_slot *slot, sill_error *error)
{
    const sill_status status = forget(storage, slot, error);
    TRY(status);
    return status == SILL_OK ? storage_delete(storage, slot, error) : SILL_OK;
}

sill_status session_slots_forget(sill_storage *storage, const sill_range *range, sill_error *error)
{
    const sill_scan scan = {sizeof scan, 0, FORGET_ROWS, PAGE_BYTES_MAX, *range};
    storage->bookmark.size = 0;
    for (bool more = storage->values != NULL; more; more = storage->rows.more != 0) {
        TRY(sill_table_scan(storage->slots, &scan, &storage->bookmark, &storage->rows, error));
        for (size_t i = 0; i < storage->rows.count; i++) {
            sill_stored stored;
            TRY(storage_decode(storage, &storage->rows.rows[i], &stored, error));
            TRY(forget(storage, &stored.slot, error));
        }
    }
    return SILL_OK;
}

static sill_status migrate(sill_storage *storage, const sill_slot *from, sill_window to,
                           sill_error *error)
{
    struct session session;
    sill_status status = find_exactly(storage, from, &session, error);
    if (status != SILL_OK || (to.start == session.start && to.end == session.end)) {
        return status;
    }
    TRY(require_free(storage, to, &session, error));
    const sill_slot moved = {.window = to, .key = from->key, .group = from->group};
    status = put_id(storage, &moved, session.id, error);
    if (status != SILL_OK) {
        return status;
    }
    TRY(storage_delete(storage, from, error));
    session.end = to.end;
    if (session.start == to.start) {
        return session_index_update(&storage->index, &session, error);
    }
    TRY(session_index_remove(&storage->index, session.start, error));
    session.start = to.start;
    return session_index_insert(&storage->index, &session, error);
}

sill_status sill_storage_migrate(sill_storage *storage, const sill_slot *from, sill_window to,
                                 sill_error *error)
{
    TRY(storage_check_slot(storage, from, error));
    TRY(storage_check_window(to, error));
    TRY(session_slots_require(storage, error));
    TRY(claim_enter(&storage->claim, error));
    return storage_leave(storage, migrate(storage, from, to, error));
}
