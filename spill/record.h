/* A record, and its only codec.
 *
 * What one layer of a bucket knows about an entry is a sequence of items, and whether it resets
 * what older layers say. A put resets and has one item; a delete resets and has none; appends and
 * merges add items. A long sequence is cut into several records with the same address.
 *
 *   u8      flags
 *   sized   key                    (sized: a varint length, then the bytes)
 *   varint  group                  if HAS_GROUP, else 0
 *   varint  time - base, zigzag    if HAS_TIME, else the run's base time
 *   sized   field                  if HAS_FIELD, else empty
 *   sized   the one item           if HAS_VALUE
 *   varint  index of the first item, u16 count, u32 size, then `count` sized items   if HAS_ITEMS
 */
#ifndef SPILL_RECORD_H
#define SPILL_RECORD_H

#include "spill/address.h"

enum record_flag {
    RECORD_RESETS = 0x01, /* Only on an entry's first record. */
    RECORD_HAS_GROUP = 0x02,
    RECORD_HAS_TIME = 0x04,
    RECORD_HAS_FIELD = 0x08,
    RECORD_HAS_VALUE = 0x10,
    RECORD_HAS_ITEMS = 0x20,
    RECORD_CONTINUES = 0x40, /* The next record has more items of this entry. */
};

enum {
    RECORD_OVERHEAD_MAX = 48,
    RECORD_ITEMS_MAX = UINT16_MAX,
    RECORD_ITEMS_HEADER_SIZE = 6
};

struct record {
    sill_address address;
    sill_bytes data;     /* With HAS_ITEMS `count` sized items, else the one item, if any. */
    uint64_t first_item; /* Counted within this layer. */
    uint32_t count;
    uint32_t flags;
};

/* Takes the next item from `items`, a reader of the record's data. */
static inline sill_bytes record_next_item(const struct record *record, struct reader *items)
{
    return (record->flags & RECORD_HAS_ITEMS) != 0 ? read_sized(items) : record->data;
}

static inline size_t record_size_max(const sill_address *address, size_t data_size)
{
    return RECORD_OVERHEAD_MAX + address->key.size + address->field.size + data_size;
}

/* Writes the flags and the address, and returns where the data goes. */
static inline uint8_t *record_write_address(uint8_t *to, const sill_address *address,
                                            unsigned flags, int64_t time_base)
{
    uint8_t *at = sized_write(to + 1, address->key);
    if (address->group != 0) {
        flags |= RECORD_HAS_GROUP;
        at = varint_write(at, address->group);
    }
    if (address->time != time_base) {
        flags |= RECORD_HAS_TIME;
        at = varint_write(at, zigzag_encode(time_offset(address->time, time_base)));
    }
    if (address->field.size > 0) {
        flags |= RECORD_HAS_FIELD;
        at = sized_write(at, address->field);
    }
    *to = (uint8_t)flags;
    return at;
}

/* Writes a record that has no items yet. Its count and size are the last bytes written. */
static inline uint8_t *record_write_items_header(uint8_t *to, const sill_address *address,
                                                 unsigned flags, uint64_t first_item,
                                                 int64_t time_base)
{
    uint8_t *at = record_write_address(to, address, flags | RECORD_HAS_ITEMS, time_base);
    at = varint_write(at, first_item);
    memset(at, 0, RECORD_ITEMS_HEADER_SIZE);
    return at + RECORD_ITEMS_HEADER_SIZE;
}

static inline void record_items_grow(uint8_t *header, uint32_t count, size_t size)
{
    store_le16(header, (uint16_t)(load_le16(header) + count));
    store_le32(header + 2, (uint32_t)(load_le32(header + 2) + size));
}

/* A fence is a record without data: it says where a block, a segment or a part begins. */
static inline uint8_t *record_write_fence(uint8_t *to, const sill_address *address,
                                          uint64_t first_item, int64_t time_base)
{
    return first_item == 0 ? record_write_address(to, address, 0, time_base)
                           : record_write_items_header(to, address, 0, first_item, time_base);
}

/* The record borrows the reader's bytes. Returns false if they are malformed. */
ALWAYS_INLINE bool record_read(struct reader *reader, int64_t time_base, struct record *record)
{
    const uint32_t flags = (uint32_t)read_fixed(reader, 1);
    const sill_bytes nothing = {reader->at, 0};
    sill_address *address = &record->address;
    address->key = read_sized(reader);
    address->group = (flags & RECORD_HAS_GROUP) != 0 ? (uint16_t)read_varint(reader) : 0;
    address->reserved = 0;
    const int64_t delta = (flags & RECORD_HAS_TIME) != 0 ? zigzag_decode(read_varint(reader)) : 0;
    address->time = time_at_offset(delta, time_base);
    address->field = (flags & RECORD_HAS_FIELD) != 0 ? read_sized(reader) : nothing;
    record->flags = flags;
    if ((flags & RECORD_HAS_ITEMS) != 0) {
        record->first_item = read_varint(reader);
        record->count = (uint32_t)read_fixed(reader, 2);
        record->data = read_bytes(reader, read_fixed(reader, 4));
    } else {
        record->first_item = 0;
        record->count = (flags & RECORD_HAS_VALUE) != 0;
        record->data = record->count > 0 ? read_sized(reader) : nothing;
    }
    return !reader->failed;
}

static inline bool record_is_before(enum order order, const struct record *record,
                                    const struct bound *bound)
{
    return is_before_bound(order, &record->address, record->first_item, bound);
}

#endif
