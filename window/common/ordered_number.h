/* Signed numbers in few bytes that sort as the numbers do: a tag, and then the number's last bytes,
 * big-endian. With n bytes the tag is 0x80 + n, or 0x7F - n below zero. So 0 and -1 are only a tag.
 */
#ifndef WINDOW_COMMON_ORDERED_NUMBER_H
#define WINDOW_COMMON_ORDERED_NUMBER_H

#include "base/bytes.h"

enum {
    ORDERED_NUMBER_SIZE_MAX = 9,
    ORDERED_NUMBER_ZERO = 0x80
};

/* Returns its end, but may write all of ORDERED_NUMBER_SIZE_MAX bytes. */
static inline uint8_t *ordered_number_write(uint8_t *to, int64_t number)
{
    const uint64_t magnitude = number < 0 ? ~(uint64_t)number : (uint64_t)number;
    const unsigned size = magnitude > 0 ? 8 - (unsigned)__builtin_clzll(magnitude) / 8 : 0;
    to[0] = (uint8_t)(number < 0 ? ORDERED_NUMBER_ZERO - 1 - size : ORDERED_NUMBER_ZERO + size);
    store_be64(to + 1, size > 0 ? (uint64_t)number << (64 - 8 * size) : 0);
    return to + 1 + size;
}

static inline int64_t ordered_number_read(struct reader *reader)
{
    const uint64_t tag = read_fixed(reader, 1);
    const bool is_negative = tag < ORDERED_NUMBER_ZERO;
    const uint64_t size = is_negative ? ORDERED_NUMBER_ZERO - 1 - tag : tag - ORDERED_NUMBER_ZERO;
    reader->failed |= size >= ORDERED_NUMBER_SIZE_MAX;
    const sill_bytes bytes = read_bytes(reader, size);
    uint64_t number = is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes.size; i++) {
        number = number << 8 | ((const uint8_t *)bytes.data)[i];
    }
    return (int64_t)number;
}

#endif
