/* An entry as it lies in an arena: this header, the key, the field, and then a place for the value.
 * That holds the value itself, or a reference to one that outgrew it, or the ends of a list. */
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include "spill/record.h"
#include "store/arena.h"

struct entry {
    int64_t time;
    uint64_t shape; /* From the top: key size (21 bits), field size (21), group (15), flags (7). */
    uint32_t value_size;
    uint32_t value_capacity;
};

/* The flags: RECORD_RESETS, RECORD_HAS_VALUE, RECORD_HAS_ITEMS, and this. */
enum {
    ENTRY_VALUE_MOVED = 0x02,
    ENTRY_FLAGS = 0x7F,
    ENTRY_VALUE_ALIGNMENT = 4
};

/* A list is a chain of chunks of sized items. The last chunk's header is kept here, and written to
 * it only when the next is linked, so that an append reads no memory but the entry's. */
struct list_chunk {
    uint32_t next;
    uint32_t size;
    uint32_t count;
};

struct list_ends {
    uint32_t first;
    uint32_t last;
    uint32_t count;
    uint32_t last_size;
    uint32_t last_count;
    uint32_t last_capacity;
};

static inline uint64_t shape_of(const sill_address *address)
{
    return (uint64_t)address->key.size << 43 | (uint64_t)address->field.size << 22 |
           (uint64_t)address->group << 7;
}

/* Field by field: a struct that is built and then copied stalls on its own stores. */
ALWAYS_INLINE void entry_read_address(const struct entry *entry, sill_address *address)
{
    const uint8_t *key = (const uint8_t *)(entry + 1);
    const uint64_t shape = entry->shape;
    address->time = entry->time;
    address->key.data = key;
    address->key.size = shape >> 43;
    address->field.data = key + (shape >> 43);
    address->field.size = (shape >> 22) & 0x1FFFFF;
    address->group = (uint32_t)(shape >> 7) & 0x7FFF;
    address->reserved = 0;
}

ALWAYS_INLINE sill_address entry_address(const struct entry *entry)
{
    sill_address address;
    entry_read_address(entry, &address);
    return address;
}

ALWAYS_INLINE bool entry_is_at(const struct entry *entry, const sill_address *address)
{
    const uint8_t *key = (const uint8_t *)(entry + 1);
    return (entry->shape & ~(uint64_t)ENTRY_FLAGS) == shape_of(address) &&
           entry->time == address->time &&
           bytes_equal((sill_bytes){key, address->key.size}, address->key) &&
           (address->field.size == 0 ||
            bytes_equal((sill_bytes){key + address->key.size, address->field.size},
                        address->field));
}

static inline bool entry_is_deleted(const struct entry *entry)
{
    return (entry->shape & (RECORD_HAS_VALUE | RECORD_HAS_ITEMS)) == 0;
}

/* Whether it has a value, and that lies in its place. */
static inline bool entry_is_plain_value(const struct entry *entry)
{
    return (entry->shape & (RECORD_HAS_VALUE | ENTRY_VALUE_MOVED)) == RECORD_HAS_VALUE;
}

static inline size_t entry_place_offset(const sill_address *address)
{
    return size_round_up(sizeof(struct entry) + address->key.size + address->field.size,
                         ENTRY_VALUE_ALIGNMENT);
}

static inline void *entry_place(struct entry *entry)
{
    const sill_address address = entry_address(entry);
    return (uint8_t *)entry + entry_place_offset(&address);
}

static inline uint8_t *entry_value(const struct arena *arena, struct entry *entry)
{
    void *place = entry_place(entry);
    return (entry->shape & ENTRY_VALUE_MOVED) != 0 ? arena_at(arena, load_le32(place)) : place;
}

static inline uint8_t *list_chunk_items(struct list_chunk *chunk)
{
    return (uint8_t *)(chunk + 1);
}

#endif
