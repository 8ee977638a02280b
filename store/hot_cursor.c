#include "store/hot_cursor.h"

enum {
    PREFETCH_DISTANCE = 16
};

static struct hot_cursor *hot_cursor_of(struct cursor *cursor)
{
    return CONTAINER_OF(cursor, struct hot_cursor, base);
}

static struct entry *entry_at(const struct hot_cursor *cursor, size_t index)
{
    return hot_entry(cursor->hot, cursor->entries[index]);
}

static void prefetch_chunk(const struct hot_cursor *cursor, uint32_t chunk)
{
    const uint8_t *bytes = arena_at(&cursor->hot->arena, chunk);
    prefetch(bytes);
    prefetch(bytes + 64);
    prefetch(bytes + 128);
}

static void show_chunk(struct hot_cursor *cursor, const struct list_ends *ends, uint32_t reference)
{
    struct record *record = &cursor->base.record;
    struct list_chunk *chunk = arena_at(&cursor->hot->arena, reference);
    const bool last = reference == ends->last;
    cursor->chunk = reference;
    record->data = (sill_bytes){list_chunk_items(chunk), last ? ends->last_size : chunk->size};
    record->count = last ? ends->last_count : chunk->count;
    if (!last) {
        record->flags |= RECORD_CONTINUES;
        /* The next chunk is about as long as this, and the processor finds its way into long ones.
         */
        prefetch_range(arena_at(&cursor->hot->arena, chunk->next),
                       size_min(2 * (size_t)chunk->size, KIB));
    }
}

/* As entries come nearer: their first and last chunks, and then their second. */
static inline void prefetch_lists(const struct hot_cursor *cursor, size_t far, size_t near)
{
    struct entry *entry = entry_at(cursor, (cursor->index + 2 * far) / 3);
    if (!entry_is_deleted(entry)) {
        const struct list_ends *ends = entry_place(entry);
        prefetch_chunk(cursor, ends->first);
        prefetch_chunk(cursor, ends->last);
    }
    entry = entry_at(cursor, near);
    const struct list_ends *ends = entry_place(entry);
    if (!entry_is_deleted(entry) && ends->first != ends->last) {
        const struct list_chunk *first = arena_at(&cursor->hot->arena, ends->first);
        prefetch_chunk(cursor, first->next);
    }
}

/* Sorted order is random order in the arena. */
static inline void prefetch_ahead(const struct hot_cursor *cursor, bool backward)
{
    const size_t far =
        cursor->index + (backward ? 0 - (size_t)PREFETCH_DISTANCE : PREFETCH_DISTANCE);
    if (far >= cursor->count) {
        return;
    }
    entry_prefetch_whole(entry_at(cursor, far));
    if (cursor->hot->holds_lists) {
        prefetch_lists(cursor, far, (3 * cursor->index + far) / 4);
    }
}

/* One step before the first entry wraps around, and is past the end too. */
static inline void show_entry(struct hot_cursor *cursor, size_t index, bool backward)
{
    cursor->index = index;
    cursor->base.valid = index < cursor->count;
    if (!cursor->base.valid) {
        return;
    }
    prefetch_ahead(cursor, backward);
    struct entry *entry = entry_at(cursor, index);
    struct record *record = &cursor->base.record;
    entry_read_address(entry, &record->address);
    record->flags = entry->shape & (RECORD_RESETS | RECORD_HAS_VALUE | RECORD_HAS_ITEMS);
    record->first_item = 0;
    if ((record->flags & RECORD_HAS_ITEMS) != 0) {
        const struct list_ends *ends = entry_place(entry);
        show_chunk(cursor, ends, ends->first);
    } else {
        record->data = (sill_bytes){entry_value(&cursor->hot->arena, entry), entry->value_size};
        record->count = !entry_is_deleted(entry);
    }
}

static bool entry_is_before(const struct hot_cursor *cursor, size_t index,
                            const struct bound *bound)
{
    const sill_address address = entry_address(entry_at(cursor, index));
    return is_before_bound(cursor->hot->order, &address, 0, bound);
}

static sill_status seek(struct cursor *base, const struct bound *bound, bool backward,
                        sill_error *error)
{
    (void)error;
    struct hot_cursor *cursor = hot_cursor_of(base);
    size_t after = 0;
    PARTITION_POINT(after, cursor->count, entry_is_before(cursor, after, bound));
    show_entry(cursor, after - backward, backward);
    return SILL_OK;
}

static sill_status next_entry(struct cursor *base, bool backward, sill_error *error)
{
    (void)error;
    struct hot_cursor *cursor = hot_cursor_of(base);
    show_entry(cursor, backward ? cursor->index - 1 : cursor->index + 1, backward);
    return SILL_OK;
}

static sill_status next_record(struct cursor *base, sill_error *error)
{
    (void)error;
    struct hot_cursor *cursor = hot_cursor_of(base);
    const struct list_chunk *chunk = arena_at(&cursor->hot->arena, cursor->chunk);
    base->record.first_item += base->record.count;
    base->record.flags = RECORD_HAS_ITEMS;
    show_chunk(cursor, entry_place(entry_at(cursor, cursor->index)), chunk->next);
    return SILL_OK;
}

static sill_status seek_item(struct cursor *base, uint64_t item, sill_error *error)
{
    const struct record *record = &base->record;
    while ((record->flags & RECORD_CONTINUES) != 0 && item >= record->first_item + record->count) {
        TRY(next_record(base, error));
    }
    return SILL_OK;
}

struct cursor *hot_cursor_init_part(struct hot_cursor *cursor, const struct hot *hot, size_t start,
                                    size_t end)
{
    static const struct cursor_calls calls = {seek, next_entry, next_record, seek_item, NULL, NULL};
    *cursor = (struct hot_cursor){.base = {.calls = &calls},
                                  .hot = hot,
                                  .entries = hot->entries + start,
                                  .count = end - start};
    return &cursor->base;
}

struct cursor *hot_cursor_init(struct hot_cursor *cursor, const struct hot *hot, size_t span)
{
    return hot_cursor_init_part(cursor, hot, span > 0 ? hot->span_ends[span - 1] : 0,
                                hot->span_ends[span]);
}

struct cursor *hot_cursor_init_some(struct hot_cursor *cursor, const struct hot *hot,
                                    const uint32_t *references, size_t count)
{
    hot_cursor_init_part(cursor, hot, 0, count);
    cursor->entries = references;
    return &cursor->base;
}

struct cursor *hot_cursor_init_one(struct hot_cursor *cursor, const struct hot *hot,
                                   const uint32_t *slot)
{
    return hot_cursor_init_some(cursor, hot, slot, 1);
}

struct cursor *hot_cursor_open_one(struct hot_cursor *cursor, const struct hot *hot,
                                   const uint32_t *slot)
{
    hot_cursor_init_one(cursor, hot, slot);
    show_entry(cursor, 0, false);
    return &cursor->base;
}

void hot_cursor_move(struct hot_cursor *cursor, size_t index)
{
    show_entry(cursor, index, false);
}

static sill_status copy_entry(struct hot_cursor *cursor, struct hot *copy)
{
    const struct record *record = &cursor->base.record;
    const bool resets = (record->flags & RECORD_RESETS) != 0;
    if ((record->flags & RECORD_HAS_ITEMS) == 0) {
        return hot_add(copy, &record->address, resets, record->count > 0 ? &record->data : NULL,
                       NULL);
    }
    const uint64_t hash = address_hash(&record->address, copy->seed);
    if (resets) {
        TRY(hot_add(copy, &record->address, true, NULL, NULL));
    }
    for (;;) {
        for (struct reader items = reader_of(record->data); items.left > 0;) {
            const struct hot_write write = {
                &record->address, hash, hot_find(copy, &record->address, hash), read_sized(&items)};
            TRY(hot_append(copy, &write, NULL));
        }
        if ((record->flags & RECORD_CONTINUES) == 0) {
            return SILL_OK;
        }
        TRY(next_record(&cursor->base, NULL));
    }
}

struct hot *hot_compact(const struct hot *hot, bool keeps_deletes)
{
    const size_t count = hot->count - (keeps_deletes ? 0 : hot->deletes);
    struct hot *copy = hot_new(hot->arena.heap, hot->order, hot->holds_lists, hot->seed, count);
    struct hot_cursor cursor;
    hot_cursor_init_part(&cursor, hot, 0, hot->count);
    for (size_t i = 0; i < hot->count && copy != NULL; i++) {
        show_entry(&cursor, i, false);
        if ((keeps_deletes || cursor.base.record.count > 0) &&
            copy_entry(&cursor, copy) != SILL_OK) {
            hot_free(copy);
            copy = NULL;
        }
    }
    return copy;
}
