/* The order of entries, and places in that order. Both tiers sort by what is here. */
#ifndef SPILL_ADDRESS_H
#define SPILL_ADDRESS_H

#include "base/buffer.h"
#include "sill/table.h"

enum order {
    KEY_MAJOR,
    TIME_MAJOR
};

enum component {
    GROUP,
    KEY,
    TIME,
    FIELD,
    COMPONENT_COUNT
};

/* The component that is compared in place `position`. */
static inline enum component order_component(enum order order, int position)
{
    if (order == TIME_MAJOR && (position == KEY || position == TIME)) {
        return position == KEY ? TIME : KEY;
    }
    return (enum component)position;
}

/* Flips the sign, so that times sort as unsigned numbers. */
static inline uint64_t time_word(int64_t time)
{
    return (uint64_t)time ^ ((uint64_t)1 << 63);
}

/* Both wrap around, so that any two times have an offset. */
static inline int64_t time_offset(int64_t time, int64_t base)
{
    return (int64_t)((uint64_t)time - (uint64_t)base);
}

static inline int64_t time_at_offset(int64_t offset, int64_t base)
{
    return (int64_t)((uint64_t)base + (uint64_t)offset);
}

/* Compares the first `depth` components, at least one. */
static inline int address_compare_depth(enum order order, const sill_address *a,
                                        const sill_address *b, int depth)
{
    if (a->group != b->group || depth == 1) {
        return COMPARE(a->group, b->group);
    }
    const int by_time = COMPARE(a->time, b->time);
    if (order == TIME_MAJOR && (by_time != 0 || depth == 2)) {
        return by_time;
    }
    const int by_key = bytes_compare(a->key, b->key);
    if (by_key != 0 || depth == 2) {
        return by_key;
    }
    return by_time != 0 || depth == 3 ? by_time : bytes_compare(a->field, b->field);
}

static inline int address_compare(enum order order, const sill_address *a, const sill_address *b)
{
    return address_compare_depth(order, a, b, COMPONENT_COUNT);
}

static inline bool address_equal(const sill_address *a, const sill_address *b)
{
    return bytes_equal(a->key, b->key) && a->time == b->time && a->group == b->group &&
           bytes_equal(a->field, b->field);
}

/* Copies the key and field into `memory`, which must not hold them already, and points there. */
static inline sill_status address_keep(sill_address *address, struct buffer *memory,
                                       sill_error *error)
{
    TRY(buffer_reserve(memory, address->key.size + address->field.size, error));
    uint8_t *field = bytes_copy(memory->data, address->key);
    bytes_copy(field, address->field);
    address->key.data = memory->data;
    address->field.data = field;
    return SILL_OK;
}

/* A place between two entries: just before, or just after, all those that share the first `depth`
 * components of `address`. At DEPTH_ITEM it lies inside a list, beside its item `item`. */
enum {
    DEPTH_ITEM = COMPONENT_COUNT + 1
};
struct bound {
    sill_address address;
    uint64_t item;
    int depth;
    bool after;
};

static inline struct bound bound_beside(const sill_address *address, int depth, bool after)
{
    return (struct bound){.address = *address, .depth = depth, .after = after};
}

static inline struct bound bound_beside_group(uint32_t group, bool after)
{
    return (struct bound){.address.group = group, .depth = 1, .after = after};
}

static inline struct bound bound_after_item(const sill_address *address, uint64_t item)
{
    return (struct bound){.address = *address, .item = item, .depth = DEPTH_ITEM, .after = true};
}

static inline bool is_before_bound(enum order order, const sill_address *address, uint64_t item,
                                   const struct bound *bound)
{
    int side = address_compare_depth(order, address, &bound->address, bound->depth);
    if (side == 0 && bound->depth == DEPTH_ITEM) {
        side = COMPARE(item, bound->item);
    }
    return side == 0 ? bound->after : side < 0;
}

#endif
