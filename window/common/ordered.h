/* A signed number as 8 bytes that sort as it does: big-endian, with the sign bit flipped. */
#ifndef WINDOW_COMMON_ORDERED_H
#define WINDOW_COMMON_ORDERED_H

#include "window/common/buffers.h"

enum {
    ORDERED_SIZE = 8
};

static inline void ordered_store(void *to, int64_t number)
{
    store_be64(to, (uint64_t)number ^ (uint64_t)INT64_MIN);
}

static inline int64_t ordered_load(const void *from)
{
    return (int64_t)(load_be64(from) ^ (uint64_t)INT64_MIN);
}

static inline sill_status append_ordered(sill_buffer *to, int64_t number, sill_error *error)
{
    uint8_t bytes[ORDERED_SIZE];
    ordered_store(bytes, number);
    return append_bytes(to, (sill_bytes){bytes, sizeof bytes}, error);
}

static inline int64_t read_ordered(struct reader *reader)
{
    return (int64_t)(__builtin_bswap64(read_fixed(reader, ORDERED_SIZE)) ^ (uint64_t)INT64_MIN);
}

#endif
