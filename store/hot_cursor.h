/* A cursor over one sorted span of a hot table, which must not change under it. */
#ifndef STORE_HOT_CURSOR_H
#define STORE_HOT_CURSOR_H

#include "spill/cursor.h"
#include "store/hot.h"

struct hot_cursor {
    struct cursor base;
    const struct hot *hot;
    const uint32_t *entries;
    size_t count;
    size_t index;
    uint32_t chunk; /* Of a list. */
};

struct cursor *hot_cursor_init(struct hot_cursor *cursor, const struct hot *hot, size_t span);

/* Over the entries from index `start` up to `end` of a table that is all in order. */
struct cursor *hot_cursor_init_part(struct hot_cursor *cursor, const struct hot *hot, size_t start,
                                    size_t end);

/* Over some entries that are in order. It borrows their references. */
struct cursor *hot_cursor_init_some(struct hot_cursor *cursor, const struct hot *hot,
                                    const uint32_t *references, size_t count);

/* Over the one entry that hot_find_slot() has found. */
struct cursor *hot_cursor_init_one(struct hot_cursor *cursor, const struct hot *hot,
                                   const uint32_t *slot);

/* The same, already at the entry. */
struct cursor *hot_cursor_open_one(struct hot_cursor *cursor, const struct hot *hot,
                                   const uint32_t *slot);

/* To the entry with that index in its span. */
void hot_cursor_move(struct hot_cursor *cursor, size_t index);

/* A new table with the same entries and no garbage. NULL if there is no memory. */
struct hot *hot_compact(const struct hot *hot, bool keeps_deletes);

#endif
