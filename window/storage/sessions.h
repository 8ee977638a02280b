/* Session storage. A session has a slot, a place in the index and a value, or none of the three. */
#ifndef WINDOW_STORAGE_SESSIONS_H
#define WINDOW_STORAGE_SESSIONS_H

#include "window/storage/storage.h"

sill_status session_slots_require(const sill_storage *storage, sill_error *error);

sill_status session_slot_put(sill_storage *storage, const sill_slot *slot, sill_bytes value,
                             sill_error *error);
sill_status session_slot_get(sill_storage *storage, const sill_slot *slot, sill_buffer *value,
                             sill_error *error);
sill_status session_slot_remove(sill_storage *storage, const sill_slot *slot, sill_error *error);

/* The latest session of the slot's key that overlaps its window, without its value, or
 * SILL_NOT_FOUND. The window may be empty. */
sill_status session_slot_find(sill_storage *storage, const sill_slot *near, sill_stored *found,
                              sill_error *error);
/* Sets the value of a session that exists. It borrows from the handle. */
sill_status session_slot_fetch(sill_storage *storage, sill_stored *stored, sill_error *error);

/* Removes all but the slots of the sessions in `range`. Without sessions it does nothing. */
sill_status session_slots_forget(sill_storage *storage, const sill_range *range, sill_error *error);

#endif
