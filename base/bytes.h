/* Comparing, copying and decoding bytes. Nothing here needs alignment. The build accepts only
 * little-endian machines. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <string.h>

#include "base/compiler.h"
#include "sill/common.h"

enum {
    VARINT_SIZE_MAX = 10
};

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_clamp(size_t size, size_t lowest, size_t highest)
{
    return size_min(size_max(size, lowest), highest);
}

static inline size_t size_round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static inline uint16_t load_le16(const void *from)
{
    uint16_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline uint32_t load_le32(const void *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline uint64_t load_le64(const void *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline uint64_t load_be64(const void *from)
{
    return __builtin_bswap64(load_le64(from));
}

static inline void store_le16(void *to, uint16_t value)
{
    memcpy(to, &value, sizeof value);
}

static inline void store_le32(void *to, uint32_t value)
{
    memcpy(to, &value, sizeof value);
}

static inline void store_le64(void *to, uint64_t value)
{
    memcpy(to, &value, sizeof value);
}

static inline void store_be64(void *to, uint64_t value)
{
    store_le64(to, __builtin_bswap64(value));
}

/* Returns the end of the copy. Keys and accumulators are short, and a call to memcpy would cost
 * more than moving them. */
ALWAYS_INLINE uint8_t *bytes_copy(void *to, sill_bytes from)
{
    uint8_t *out = to;
    const uint8_t *in = from.data;
    if (from.size > 32) {
        memcpy(out, in, from.size);
    } else if (from.size >= 16) {
        memcpy(out, in, 16);
        memcpy(out + from.size - 16, in + from.size - 16, 16);
    } else if (from.size >= 8) {
        memcpy(out, in, 8);
        memcpy(out + from.size - 8, in + from.size - 8, 8);
    } else if (from.size >= 4) {
        memcpy(out, in, 4);
        memcpy(out + from.size - 4, in + from.size - 4, 4);
    } else if (from.size > 0) {
        out[0] = in[0];
        out[from.size / 2] = in[from.size / 2];
        out[from.size - 1] = in[from.size - 1];
    }
    return out + from.size;
}

/* The eight bytes from `offset`, padded with zeros, as a number that sorts as they do. */
ALWAYS_INLINE uint64_t bytes_word(sill_bytes bytes, size_t offset)
{
    const uint8_t *data = bytes.data;
    if (offset + 8 <= bytes.size) {
        return load_be64(data + offset);
    }
    if (offset >= bytes.size) {
        return 0;
    }
    const size_t left = bytes.size - offset;
    if (bytes.size >= 8) {
        return load_be64(data + bytes.size - 8) << (64 - 8 * left);
    }
    uint64_t word = 0;
    for (size_t i = 0; i < left; i++) {
        word |= (uint64_t)data[offset + i] << (56 - 8 * i);
    }
    return word;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Unsigned byte order, a prefix first. */
ALWAYS_INLINE int bytes_compare(sill_bytes a, sill_bytes b)
{
    const size_t common = size_min(a.size, b.size);
    if (a.size > 32 && b.size > 32) {
        const int order = memcmp(a.data, b.data, common);
        return order != 0 ? order : COMPARE(a.size, b.size);
    }
    for (size_t offset = 0; offset < common; offset += 8) {
        const uint64_t left = bytes_word(a, offset);
        const uint64_t right = bytes_word(b, offset);
        if (left != right) {
            return left < right ? -1 : 1;
        }
    }
    return COMPARE(a.size, b.size);
}

ALWAYS_INLINE bool bytes_equal(sill_bytes a, sill_bytes b)
{
    if (a.size != b.size) {
        return false;
    }
    if (a.size >= 8 && a.size <= 16) {
        const uint8_t *left = a.data;
        const uint8_t *right = b.data;
        return ((load_le64(left) ^ load_le64(right)) |
                (load_le64(left + a.size - 8) ^ load_le64(right + a.size - 8))) == 0;
    }
    return a.size == 0 || memcmp(a.data, b.data, a.size) == 0;
}

/* LEB128. Returns the end of what it wrote. */
ALWAYS_INLINE uint8_t *varint_write(uint8_t *to, uint64_t value)
{
    while (value >= 0x80) {
        *to++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *to++ = (uint8_t)value;
    return to;
}

static inline size_t varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ..., so that small negative numbers make short varints. */
static inline uint64_t zigzag_encode(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t zigzag_decode(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Decodes untrusted bytes. Reading past the end gives zeros and sets `failed`, so a decoder checks
 * once, before it acts on what it read. */
struct reader {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct reader reader_of(sill_bytes bytes)
{
    return (struct reader){bytes.data, bytes.size, false};
}

ALWAYS_INLINE sill_bytes read_bytes(struct reader *reader, uint64_t size)
{
    if (UNLIKELY(size > reader->left)) {
        reader->failed = true;
        size = 0;
    }
    const sill_bytes bytes = {reader->at, size};
    reader->at += size;
    reader->left -= size;
    return bytes;
}

/* A little-endian number of up to eight bytes. */
ALWAYS_INLINE uint64_t read_fixed(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    if (UNLIKELY(size > reader->left)) {
        reader->failed = true;
    } else {
        memcpy(&value, read_bytes(reader, size).data, size);
    }
    return value;
}

static inline uint64_t read_long_varint(struct reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = read_fixed(reader, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    reader->failed = true;
    return value;
}

ALWAYS_INLINE uint64_t read_varint(struct reader *reader)
{
    if (UNLIKELY(reader->left == 0 || *reader->at >= 0x80)) {
        struct reader copy = *reader; /* So that the caller's can stay in registers. */
        const uint64_t value = read_long_varint(&copy);
        *reader = copy;
        return value;
    }
    reader->left--;
    return *reader->at++;
}

/* Bytes that follow their size as a varint. */
ALWAYS_INLINE sill_bytes read_sized(struct reader *reader)
{
    return read_bytes(reader, read_varint(reader));
}

ALWAYS_INLINE uint8_t *sized_write(uint8_t *to, sill_bytes bytes)
{
    return bytes_copy(varint_write(to, bytes.size), bytes);
}

#endif
