/* Keyed state: values, lists, maps, sets and their kin, one for each key and window.
 *
 * Every kind is a sorted run of items, and all share the same few calls. A kind decides which parts
 * of a sill_item it uses, and what tells two items apart:
 *
 *     kind            parts                an item is named by    put   add
 *     VALUE           value                nothing                yes   if absent
 *     COMBINING       value, position      nothing                      folds it in
 *     LIST            value, position      position, its index    yes   appends
 *     MAP             key, value           key                    yes   if absent
 *     TWO_KEY_MAP     key, subkey, value   key and subkey         yes   if absent
 *     SET             key                  key                    yes   if absent
 *     LIST_MULTIMAP   key, value           key and value                appends
 *     SET_MULTIMAP    key, value           key and value          yes   if absent
 *     ORDERED_LIST    position, value      position and value           inserts at that time
 *
 * Items spill one by one, so a single collection may be larger than memory. Empty bytes are a key
 * or a value like any other. A collection without items takes no space, and needs no making.
 *
 * All state is in the store. A checkpoint begun between two calls holds it. An open handle
 * follows a sill_store_restore() between two calls, and gives SILL_GONE while the store has nothing
 * of that name and those options. A call that fails, other than by refusing an argument, may have
 * done part of its work: restore a checkpoint before going on. */
#ifndef SILL_COLLECTION_H
#define SILL_COLLECTION_H

#include "sill/aggregate.h"
#include "sill/scan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of an item's key, of its subkey, and of a value in a set multimap. */
#define SILL_ITEM_KEY_SIZE_MAX ((size_t)256 << 10)

/* All the collections of one name: one for each scope. */
typedef struct sill_collection sill_collection;

typedef enum sill_collection_kind {
    SILL_COLLECTION_VALUE = 0,
    SILL_COLLECTION_COMBINING = 1,
    SILL_COLLECTION_LIST = 2,
    SILL_COLLECTION_MAP = 3,
    SILL_COLLECTION_TWO_KEY_MAP = 4,
    SILL_COLLECTION_SET = 5,
    SILL_COLLECTION_LIST_MULTIMAP = 6,
    SILL_COLLECTION_SET_MULTIMAP = 7,
    SILL_COLLECTION_ORDERED_LIST = 8,
} sill_collection_kind;

/* Windows are the ids of sessions, not times. A merge then moves only the smaller side, and state
 * ends by sill_collection_clear() rather than by a purge. */
#define SILL_COLLECTION_SESSIONS 0x1U

/* Set at most one of `bucket_span`, `time_to_live` and SILL_COLLECTION_SESSIONS. */
typedef struct sill_collection_options {
    uint32_t struct_size;
    uint32_t flags;
    uint32_t kind; /* A sill_collection_kind. */
    uint32_t reserved;
    int64_t bucket_span; /* For windows that will be purged: as in sill_table_options. */
    /* For state without windows. An item written at clock t is gone from t + time_to_live on. A put
     * starts its time again, except in a list, and so does an add to a combining collection. */
    int64_t time_to_live;
    /* For SILL_COLLECTION_COMBINING. Copied. Its context is borrowed until the close. */
    const sill_aggregate *aggregate;
} sill_collection_options;
#define SILL_COLLECTION_OPTIONS_INIT SILL_INIT(sill_collection_options)

/* Opens the collections called `name`, and makes them if there are none. They own the tables
 * whose names start with `name` and a slash. Ones that exist with other options give SILL_INVALID,
 * and ones that are open already SILL_LOCKED. */
SILL_API sill_status sill_collection_open(sill_store *store, const char *name,
                                          const sill_collection_options *options,
                                          sill_collection **collection, sill_error *error);
/* Call it before closing the store. The state stays there. NULL is allowed. */
SILL_API void sill_collection_close(sill_collection *collection);

/* Whose collection a call is about. A NULL scope is where operator state lives: the empty key and
 * window 0, in the first group that the store owns. */
typedef struct sill_scope {
    sill_bytes key;
    int64_t window; /* The window's last time (end - 1), a session's id, or 0 for no window. */
    uint32_t group; /* One that the store owns, and always the same for a key. */
    uint32_t reserved;
} sill_scope;

/* Leave the parts that the kind does not use at zero. */
typedef struct sill_item {
    sill_bytes key;
    sill_bytes subkey;
    sill_bytes value; /* For a combining collection: the aggregate's input. */
    int64_t position; /* An index in a list; a time in an ordered list and for an aggregate. */
} sill_item;

/* Adds the items in order, and never replaces one. A list ignores their positions. Returns
 * SILL_EXISTS if any was left out for being there already, and SILL_EXPIRED for a purged window. */
SILL_API sill_status sill_collection_add(sill_collection *collection, const sill_scope *scope,
                                         const sill_item *items, size_t count, sill_error *error);
/* Adds the item, or replaces the one of that name. Returns SILL_NOT_FOUND for an index that the
 * list does not have, and otherwise SILL_EXPIRED for a purged window. */
SILL_API sill_status sill_collection_put(sill_collection *collection, const sill_scope *scope,
                                         const sill_item *item, sill_error *error);
/* Copies the value of the item that `item` names (for a combining collection, the aggregate's
 * result), or empties `value` and returns SILL_NOT_FOUND. A NULL `item` is all zeros. With a NULL
 * `value` it only tells whether the item is there. */
SILL_API sill_status sill_collection_get(sill_collection *collection, const sill_scope *scope,
                                         const sill_item *item, sill_buffer *value,
                                         sill_error *error);
/* Removes the first item of that name, or returns SILL_NOT_FOUND. Not for lists. */
SILL_API sill_status sill_collection_remove(sill_collection *collection, const sill_scope *scope,
                                            const sill_item *item, sill_error *error);

/* Some of a collection's items: by key where the kind has keys, and by position, both ends
 * inclusive, in lists and ordered lists. Start from SILL_SELECTION_ALL, which NULL also means. */
typedef struct sill_selection {
    sill_span key;
    int64_t position_first;
    int64_t position_last;
} sill_selection;
/* clang-format off */
#define SILL_SELECTION_ALL {SILL_SPAN_ALL, INT64_MIN, INT64_MAX}
/* clang-format on */

/* Owned by the caller. Start from all zeros, reuse it, and end with sill_item_page_free(). Its
 * items are valid until it is next filled, and must not be arguments of the call that fills it. */
typedef struct sill_item_page {
    const sill_item *items;
    size_t count;
    uint32_t more; /* 1 if the page ended at a limit, and more items may follow; else 0. */
    uint32_t reserved;
    sill_buffer item_memory; /* The library's. */
    sill_buffer byte_memory;
} sill_item_page;

SILL_API void sill_item_page_free(sill_item_page *page);

/* Fills `page` with the selected items after `bookmark`: at most `items_max` (0 for 4,096), and
 * fewer if they are large. They come by key or position, then by subkey, by a set multimap's value,
 * or in the order added. Not for values and combining collections.
 *
 * The bookmark works as in sill_table_scan(), so items may be added and removed between pages.
 * Where the order of adding counts, start again after a merge or once the collection has been
 * empty. On failure the page is empty. */
SILL_API sill_status sill_collection_read(sill_collection *collection, const sill_scope *scope,
                                          const sill_selection *selection, uint32_t items_max,
                                          sill_buffer *bookmark, sill_item_page *page,
                                          sill_error *error);
/* SILL_OK if there is a selected item, else SILL_NOT_FOUND. */
SILL_API sill_status sill_collection_contains(sill_collection *collection, const sill_scope *scope,
                                              const sill_selection *selection, sill_error *error);
/* The exact number of selected items. */
SILL_API sill_status sill_collection_count(sill_collection *collection, const sill_scope *scope,
                                           const sill_selection *selection, uint64_t *count,
                                           sill_error *error);
/* Removes the selected items. A list can only be cleared whole. */
SILL_API sill_status sill_collection_clear(sill_collection *collection, const sill_scope *scope,
                                           const sill_selection *selection, sill_error *error);

/* Moves what the scope's key has in `source_window` to the scope's window, as though it had been
 * written there later: lists concatenate, sets unite, accumulators merge, and in values and maps
 * the source wins. Returns SILL_EXPIRED, and moves nothing, if the scope's window is purged. */
SILL_API sill_status sill_collection_merge(sill_collection *collection, const sill_scope *scope,
                                           int64_t source_window, sill_error *error);

/* Ends the windows below `horizon` for every key, as sill_table_purge() does. Not for sessions, nor
 * with a time to live. */
SILL_API sill_status sill_collection_purge(sill_collection *collection, int64_t horizon,
                                           sill_error *error);

/* Moves the clock of collections with a time to live, which must be done before their first write.
 * It never goes back, and is checkpointed. What is due is hidden at once, and freed a little at a
 * time by this call and by writes. `more`, which may be NULL, says whether calling again would free
 * more now. After sill_import() each source's groups keep their clock until this passes it. */
SILL_API sill_status sill_collection_advance_clock(sill_collection *collection, int64_t now,
                                                   bool *more, sill_error *error);

typedef enum sill_sharing {
    SILL_SHARING_SPLIT = 0,     /* Lists: an even piece of all the sources, laid end to end. */
    SILL_SHARING_UNION = 1,     /* Lists: all the sources, laid end to end. */
    SILL_SHARING_BROADCAST = 2, /* Maps: a copy of source number `index % source_count`. */
} sill_sharing;

/* Rescales operator state. Replaces what `collection` has in the NULL scope with the share that
 * falls to operator `index` of `count`, from what `sources` have there. The sources may be in other
 * stores, read-only ones too, and must stand still meanwhile. None may be `collection` itself, or
 * have a time to live. It also clears the empty key's window 0 in all other groups, which is where
 * sill_import() leaves the operator state of its sources. */
SILL_API sill_status sill_collection_redistribute(sill_collection *collection,
                                                  sill_collection *const *sources,
                                                  size_t source_count, sill_sharing sharing,
                                                  uint32_t index, uint32_t count,
                                                  sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
