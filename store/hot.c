#include "store/hot.h"

#include "store/fold.h"

enum {
    REHASH_BATCH = 32,
    LIST_DOUBLES_UP_TO = 8 /* Items. Each chunk is a cache miss for a spill. */
};

static size_t line_count(const struct hot *hot)
{
    return hot->line_mask + 1;
}

/* The lines and then the references, in one block. One that nearly fills a huge page gets it. */
static size_t table_bytes(size_t lines)
{
    const size_t size = lines * (sizeof(struct line) + ENTRIES_PER_LINE * sizeof(uint32_t));
    return size > HEAP_HUGE_PAGE_BYTES / 4 * 3 ? size_max(size, HEAP_HUGE_PAGE_BYTES) : size;
}

static void free_table(struct hot *hot)
{
    heap_free(hot->arena.heap, hot->lines, table_bytes(line_count(hot)));
}

static inline void link_entry(struct hot *hot, uint64_t hash, uint32_t reference)
{
    for (size_t index = hash;; index++) {
        struct line *line = &hot->lines[index & hot->line_mask];
        const unsigned free_slots = line_match(line, 0);
        if (free_slots != 0) {
            const int slot = __builtin_ctz(free_slots);
            line->tags[slot] = hash_tag(hash);
            line->references[slot] = reference;
            return;
        }
    }
}

static void link_all(struct hot *hot)
{
    for (size_t start = 0; start < hot->count; start += REHASH_BATCH) {
        const size_t count = size_min(hot->count - start, REHASH_BATCH);
        uint64_t hashes[REHASH_BATCH];
        for (size_t i = 0; i < count; i++) {
            const sill_address address = entry_address(hot_entry(hot, hot->entries[start + i]));
            hashes[i] = address_hash(&address, hot->seed);
            hot_prefetch_line(hot, hashes[i]);
        }
        for (size_t i = 0; i < count; i++) {
            link_entry(hot, hashes[i], hot->entries[start + i]);
        }
    }
}

static bool resize(struct hot *hot, size_t lines)
{
    struct line *new_lines = heap_alloc(hot->arena.heap, table_bytes(lines));
    if (new_lines == NULL) {
        return false;
    }
    memset(new_lines, 0, lines * sizeof(struct line));
    uint32_t *entries = (uint32_t *)(new_lines + lines);
    bytes_copy(entries, (sill_bytes){hot->entries, hot->count * sizeof(uint32_t)});
    free_table(hot);
    hot->lines = new_lines;
    hot->entries = entries;
    hot->line_mask = lines - 1;
    link_all(hot);
    if (hot->chains.links != NULL) {
        key_chains_build(hot);
    }
    return true;
}

struct hot *hot_new(struct heap *heap, enum order order, bool holds_lists, uint64_t seed,
                    size_t expected_count)
{
    struct hot *hot = heap_alloc(heap, sizeof *hot);
    if (hot == NULL) {
        return NULL;
    }
    *hot = (struct hot){.arena = {.heap = heap},
                        .seed = seed,
                        .order = order,
                        .holds_lists = holds_lists,
                        .time_first = INT64_MAX,
                        .time_last = INT64_MIN,
                        .expected_count = expected_count,
                        .deferred.time_near = INT64_MIN,
                        .sort_mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!resize(hot, 1)) {
        hot_free(hot);
        return NULL;
    }
    return hot;
}

void hot_release_reservation(struct hot *hot)
{
    hot->arena.heap->reserved_bytes -= hot->reserved_count * HOT_SORT_BYTES_PER_ENTRY;
    hot->reserved_count = 0;
}

void hot_free(struct hot *hot)
{
    if (hot != NULL) {
        hot_release_reservation(hot);
        key_chains_free(hot);
        free_table(hot);
        arena_free(&hot->arena);
        pthread_mutex_destroy(&hot->sort_mutex);
        heap_free(hot->arena.heap, hot, sizeof *hot);
    }
}

size_t hot_bytes(const struct hot *hot)
{
    return sizeof *hot + table_bytes(line_count(hot)) + key_chains_bytes(hot->chains.line_count) +
           hot->arena.bytes;
}

size_t hot_bytes_to_spill(const struct hot *hot)
{
    return hot_bytes(hot) + hot->count / 256 * 256 * HOT_SORT_BYTES_PER_ENTRY;
}

static size_t grown_line_count(const struct hot *hot)
{
    size_t lines = 2 * line_count(hot);
    while (lines < 8 * line_count(hot) && lines * ENTRIES_PER_LINE < hot->expected_count) {
        lines *= 2;
    }
    return lines;
}

size_t hot_growth_bytes(const struct hot *hot)
{
    const size_t lines = grown_line_count(hot);
    return table_bytes(lines) + (hot->chains.links != NULL ? key_chains_bytes(lines) : 0);
}

/* The room to sort the entries is promised as they come, so that a spill never has to ask. */
static bool make_room_for_entries(struct hot *hot)
{
    if (hot_may_grow(hot, 1) && !resize(hot, grown_line_count(hot))) {
        return false;
    }
    const size_t limit =
        size_min(hot->count + hot->count / 16 + 8, line_count(hot) * ENTRIES_PER_LINE);
    hot->arena.heap->reserved_bytes += (limit - hot->reserved_count) * HOT_SORT_BYTES_PER_ENTRY;
    hot->reserved_count = limit;
    return true;
}

/* The new entry is a delete that resets nothing, until the caller fills it. */
static inline struct entry *insert(struct hot *hot, const sill_address *address, uint64_t hash,
                                   size_t value_size)
{
    const size_t offset = entry_place_offset(address);
    const size_t place_size =
        hot->holds_lists ? sizeof(struct list_ends) : size_max(value_size, sizeof(uint32_t));
    const size_t size = size_round_up(offset + place_size, ARENA_ALIGNMENT);
    uint32_t reference = 0;
    if ((UNLIKELY(hot->count == hot->reserved_count) && !make_room_for_entries(hot)) ||
        !arena_alloc(&hot->arena, size, &reference)) {
        return NULL;
    }
    struct entry *entry = hot_entry(hot, reference);
    *entry = (struct entry){address->time, shape_of(address), 0, (uint32_t)(size - offset)};
    bytes_copy(bytes_copy(entry + 1, address->key), address->field);
    link_entry(hot, hash, reference);
    hot->entries[hot->count++] = reference;
    if (hot->chains.links != NULL) {
        key_chains_add(hot, address, hot->count - 1);
    }
    hot->deletes++;
    hot->has_fields |= address->field.size > 0;
    hot->time_first = address->time < hot->time_first ? address->time : hot->time_first;
    hot->time_last = address->time > hot->time_last ? address->time : hot->time_last;
    return entry;
}

static bool move_value(struct hot *hot, struct entry *entry, size_t size)
{
    const size_t capacity = size_round_up(size + size / 4, ARENA_ALIGNMENT);
    uint32_t reference = 0;
    if (capacity > UINT32_MAX || !arena_alloc(&hot->arena, capacity, &reference)) {
        return false;
    }
    memcpy(arena_at(&hot->arena, reference), entry_value(&hot->arena, entry), entry->value_size);
    store_le32(entry_place(entry), reference);
    hot->garbage_bytes += entry->value_capacity;
    entry->shape |= ENTRY_VALUE_MOVED;
    entry->value_capacity = (uint32_t)capacity;
    return true;
}

ALWAYS_INLINE sill_status set_value(struct hot *hot, const struct hot_write *write, unsigned flags,
                                    sill_error *error)
{
    const sill_bytes value = write->value;
    struct entry *entry =
        write->entry != NULL ? write->entry : insert(hot, write->address, write->hash, value.size);
    if (entry == NULL ||
        (value.size > entry->value_capacity && !move_value(hot, entry, value.size))) {
        return error_no_memory(error);
    }
    bytes_copy(entry_value(&hot->arena, entry), value);
    hot->deletes -= entry_is_deleted(entry);
    entry->value_size = (uint32_t)value.size;
    entry->shape |= flags | RECORD_HAS_VALUE;
    return SILL_OK;
}

static void empty_entry(struct hot *hot, struct entry *entry)
{
    if ((entry->shape & RECORD_HAS_ITEMS) != 0) {
        const struct list_ends *ends = entry_place(entry);
        for (uint32_t at = ends->first; at != ends->last;) {
            const struct list_chunk *chunk = arena_at(&hot->arena, at);
            hot->garbage_bytes += chunk->size;
            at = chunk->next;
        }
        hot->garbage_bytes += sizeof(struct list_chunk) + ends->last_capacity;
    }
    hot->deletes += !entry_is_deleted(entry);
    entry->shape =
        (entry->shape & ~(uint64_t)(RECORD_HAS_VALUE | RECORD_HAS_ITEMS)) | RECORD_RESETS;
    entry->value_size = 0;
}

static inline void push_item(struct hot *hot, struct list_ends *ends, sill_bytes item, size_t size)
{
    sized_write(list_chunk_items(arena_at(&hot->arena, ends->last)) + ends->last_size, item);
    ends->last_size += (uint32_t)size;
    ends->last_count++;
    ends->count++;
}

/* The chunk is allocated first, so that a failure leaves the entry as it was. */
ALWAYS_INLINE sill_status add_item_in_new_chunk(struct hot *hot, const struct hot_write *write,
                                                bool resets, sill_error *error)
{
    struct entry *entry = write->entry;
    const sill_bytes item = write->value;
    const bool extends = entry != NULL && !resets && !entry_is_deleted(entry);
    const size_t count = extends ? ((const struct list_ends *)entry_place(entry))->count : 0;
    const size_t size = varint_size(item.size) + item.size;
    const size_t ample =
        size_min(size * size_clamp(count / 2, size_min(count, LIST_DOUBLES_UP_TO), count),
                 size_min(arena_chunk_size_max(&hot->arena) / 8, LIST_CHUNK_SIZE_MAX));
    const size_t chunk_size =
        size_round_up(sizeof(struct list_chunk) + size_max(size, ample), ARENA_ALIGNMENT);
    uint32_t chunk = 0;
    if (!arena_alloc(&hot->arena, chunk_size, &chunk) ||
        (entry == NULL && (entry = insert(hot, write->address, write->hash, 0)) == NULL)) {
        return error_no_memory(error);
    }
    if (resets) {
        empty_entry(hot, entry);
    }
    struct list_ends *ends = entry_place(entry);
    if (extends) {
        *(struct list_chunk *)arena_at(&hot->arena, ends->last) =
            (struct list_chunk){chunk, ends->last_size, ends->last_count};
    }
    *ends = (struct list_ends){.first = extends ? ends->first : chunk,
                               .last = chunk,
                               .count = (uint32_t)count,
                               .last_capacity = (uint32_t)(chunk_size - sizeof(struct list_chunk))};
    hot->deletes -= entry_is_deleted(entry);
    entry->shape |= RECORD_HAS_ITEMS;
    push_item(hot, ends, item, size);
    return SILL_OK;
}

sill_status hot_put(struct hot *hot, const struct hot_write *write, sill_error *error)
{
    return hot->holds_lists ? add_item_in_new_chunk(hot, write, true, error)
                            : set_value(hot, write, RECORD_RESETS, error);
}

sill_status hot_delete(struct hot *hot, const struct hot_write *write, sill_error *error)
{
    struct entry *entry =
        write->entry != NULL ? write->entry : insert(hot, write->address, write->hash, 0);
    if (entry == NULL) {
        return error_no_memory(error);
    }
    empty_entry(hot, entry);
    return SILL_OK;
}

sill_status hot_append(struct hot *hot, const struct hot_write *write, sill_error *error)
{
    if (write->entry != NULL && !entry_is_deleted(write->entry)) {
        struct list_ends *ends = entry_place(write->entry);
        const size_t size = varint_size(write->value.size) + write->value.size;
        if (size <= ends->last_capacity - ends->last_size) {
            push_item(hot, ends, write->value, size);
            return SILL_OK;
        }
    }
    return add_item_in_new_chunk(hot, write, false, error);
}

static size_t combine(const struct hot *hot, const struct hot_write *write,
                      const sill_combiner *combiner)
{
    struct entry *entry = write->entry;
    return combiner->combine(combiner->context, entry_value(&hot->arena, entry), entry->value_size,
                             entry->value_capacity, write->value);
}

sill_status hot_merge(struct hot *hot, const struct hot_write *write, const sill_combiner *combiner,
                      sill_error *error)
{
    if (write->entry == NULL || entry_is_deleted(write->entry)) {
        return set_value(hot, write, 0, error);
    }
    return hot_merge_with_room(hot, write, combiner, combine(hot, write, combiner), error);
}

sill_status hot_merge_with_room(struct hot *hot, const struct hot_write *write,
                                const sill_combiner *combiner, size_t size, sill_error *error)
{
    for (; size > write->entry->value_capacity; size = combine(hot, write, combiner)) {
        TRY(fold_check_size(combiner, size, error));
        if (!move_value(hot, write->entry, size)) {
            return error_no_memory(error);
        }
    }
    write->entry->value_size = (uint32_t)size;
    return SILL_OK;
}

sill_status hot_add(struct hot *hot, const sill_address *address, bool resets,
                    const sill_bytes *value, sill_error *error)
{
    const struct hot_write write = {address, address_hash(address, hot->seed), NULL,
                                    value != NULL ? *value : (sill_bytes){NULL, 0}};
    return value == NULL ? hot_delete(hot, &write, error)
                         : set_value(hot, &write, resets ? RECORD_RESETS : 0U, error);
}
