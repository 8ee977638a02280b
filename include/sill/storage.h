/* Windowed storage, for an engine that assigns and fires windows itself: a value for each window
 * and key. These are Apache Apex's storage interfaces.
 *
 *     windowed   contains_window, count_windows, next_window, remove_window, purge
 *     keyed      put, get, remove, read
 *     plain      the same, with the empty key and the store's first group
 *     session    keyed, and with SILL_STORAGE_SESSIONS: find_sessions, migrate
 *
 * A window must start before it ends, and exists while it has a value, which may be empty. Windows
 * are ordered by end, then by start. A key is at most SILL_ITEM_KEY_SIZE_MAX bytes.
 *
 * Checkpoint, commit and restore are the store's (sill/checkpoint.h). A checkpoint begun between
 * two calls holds all of the storage, and an open handle follows a restore as a collection's
 * does. A call that fails, other than by refusing an argument, may have done part of its work:
 * restore before going on. */
#ifndef SILL_STORAGE_H
#define SILL_STORAGE_H

#include "sill/collection.h"
#include "sill/windows.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sill_storage sill_storage;

/* The windows of a key are its sessions: they can be found by time and moved. They may touch, but a
 * put or a migration that would make two overlap gives SILL_INVALID. */
#define SILL_STORAGE_SESSIONS 0x1U

typedef struct sill_storage_options {
    uint32_t struct_size;
    uint32_t flags;
    int64_t bucket_span; /* Of the windows' ends, as in sill_table_options. */
} sill_storage_options;
#define SILL_STORAGE_OPTIONS_INIT SILL_INIT(sill_storage_options)

/* Opens the storage called `name`, and makes it if there is none. It owns the tables whose names
 * start with `name` and a slash. One that exists with other options gives SILL_INVALID, and one
 * that is open already SILL_LOCKED. `options` may be NULL. */
SILL_API sill_status sill_storage_open(sill_store *store, const char *name,
                                       const sill_storage_options *options, sill_storage **storage,
                                       sill_error *error);
/* Call it before closing the store. The state stays there. NULL is allowed. */
SILL_API void sill_storage_close(sill_storage *storage);

/* Where one value is kept. */
typedef struct sill_slot {
    sill_window window;
    sill_bytes key;
    uint32_t group; /* One that the store owns, and always the same for a key. */
    uint32_t reserved;
} sill_slot;

/* Returns SILL_EXPIRED for a window that is purged. */
SILL_API sill_status sill_storage_put(sill_storage *storage, const sill_slot *slot,
                                      sill_bytes value, sill_error *error);
/* Leaves `value` empty unless it returns SILL_OK. */
SILL_API sill_status sill_storage_get(sill_storage *storage, const sill_slot *slot,
                                      sill_buffer *value, sill_error *error);
/* SILL_OK whether or not there was a value. */
SILL_API sill_status sill_storage_remove(sill_storage *storage, const sill_slot *slot,
                                         sill_error *error);

typedef struct sill_stored {
    sill_slot slot;
    sill_bytes value;
    /* A session's id, which stays as its bounds move, and can be the window of a sill_scope. Once
     * the session is removed or purged, another of that key may get it. 0 without sessions. */
    int64_t session;
} sill_stored;

/* Owned by the caller. Start from all zeros, reuse it, and end with sill_stored_page_free(). Its
 * rows are valid until it is next filled, and must not be arguments of the call that fills it. */
typedef struct sill_stored_page {
    const sill_stored *rows;
    size_t count;
    uint32_t more; /* 1 if the page ended at a limit, and more rows may follow; else 0. */
    uint32_t reserved;
    sill_buffer row_memory; /* The library's. */
    sill_buffer byte_memory;
} sill_stored_page;

SILL_API void sill_stored_page_free(sill_stored_page *page);

/* Fills `page` with the next values of `window`, by group and key: at most `rows_max` (0 for
 * 4,096), and only those of `keys` unless that is NULL. With NULL for both it reads every window,
 * and each group's values come in the order of the windows. The bookmark works as in
 * sill_table_scan(). */
SILL_API sill_status sill_storage_read(sill_storage *storage, const sill_window *window,
                                       const sill_span *keys, uint32_t rows_max,
                                       sill_buffer *bookmark, sill_stored_page *page,
                                       sill_error *error);

/* SILL_OK or SILL_NOT_FOUND. */
SILL_API sill_status sill_storage_contains_window(sill_storage *storage, sill_window window,
                                                  sill_error *error);
/* The first window after `after`, or the first of all if that is NULL, or SILL_NOT_FOUND. `next`
 * may be `after`. */
SILL_API sill_status sill_storage_next_window(sill_storage *storage, const sill_window *after,
                                              sill_window *next, sill_error *error);
/* It steps through the windows, though not through their keys. */
SILL_API sill_status sill_storage_count_windows(sill_storage *storage, uint64_t *count,
                                                sill_error *error);
/* SILL_OK whether or not there was such a window. */
SILL_API sill_status sill_storage_remove_window(sill_storage *storage, sill_window window,
                                                sill_error *error);
/* Removes every window whose times all lie below `horizon`, for good. It never goes back. */
SILL_API sill_status sill_storage_purge(sill_storage *storage, int64_t horizon, sill_error *error);

/* Fills `page` with the key's sessions that overlap the window of `near`, the latest first. For an
 * event, that window is [time, time + gap). If there may be more, ask again with the last row's
 * start as its end. */
SILL_API sill_status sill_storage_find_sessions(sill_storage *storage, const sill_slot *near,
                                                sill_stored_page *page, sill_error *error);
/* Gives a session new bounds, without reading or writing its value. Returns SILL_NOT_FOUND if there
 * is no such session, and SILL_EXPIRED, leaving it as it was, if `to` is purged. */
SILL_API sill_status sill_storage_migrate(sill_storage *storage, const sill_slot *from,
                                          sill_window to, sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
