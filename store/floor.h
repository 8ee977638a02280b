/* A place in one group of a time-major bucket, before which no entry lives. Timers are deleted from
 * the front, and a floor lets the search for the next one start after them. */
#ifndef STORE_FLOOR_H
#define STORE_FLOOR_H

#include "spill/address.h"

enum {
    FLOOR_KEY_SIZE_MAX = 22
};

struct floor {
    int64_t time;
    bool empty; /* No entry lives in the group. */
    uint8_t key_size;
    uint8_t key[FLOOR_KEY_SIZE_MAX]; /* A key cut short still sorts no later. */
};

static inline sill_address floor_address(const struct floor *floor, uint32_t group)
{
    return (sill_address){
        .key = {floor->key, floor->key_size}, .time = floor->time, .group = group};
}

static inline void floor_set(struct floor *floor, const sill_address *address)
{
    floor->time = address->time;
    floor->empty = false;
    floor->key_size = (uint8_t)size_min(address->key.size, FLOOR_KEY_SIZE_MAX);
    bytes_copy(floor->key, (sill_bytes){address->key.data, floor->key_size});
}

static inline void floor_lower(struct floor *floor, const sill_address *written)
{
    const sill_address address = floor_address(floor, written->group);
    if (floor->empty || address_compare(TIME_MAJOR, written, &address) < 0) {
        floor_set(floor, written);
    }
}

#endif
