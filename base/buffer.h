/* Growable bytes. A `struct buffer` is counted by a heap; a sill_buffer is the caller's. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/array.h"
#include "base/error.h"

struct buffer {
    struct heap *heap;
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed; /* A buffer_put call could not grow it. An encoder checks once, at its end. */
};

static inline struct buffer buffer_on(struct heap *heap)
{
    return (struct buffer){.heap = heap};
}

static inline sill_bytes buffer_bytes(const struct buffer *buffer)
{
    return (sill_bytes){buffer->data, buffer->size};
}

/* Makes room for `capacity` bytes in all, and keeps the contents. `data` is then never NULL. */
static inline sill_status buffer_reserve(struct buffer *buffer, size_t capacity, sill_error *error)
{
    const size_t wanted = size_max(capacity, 48);
    return ARRAY_RESERVE(buffer->heap, buffer->data, buffer->capacity, wanted)
               ? SILL_OK
               : error_no_memory(error);
}

static inline sill_status buffer_assign(struct buffer *buffer, sill_bytes bytes, sill_error *error)
{
    TRY(buffer_reserve(buffer, bytes.size, error));
    bytes_copy(buffer->data, bytes);
    buffer->size = bytes.size;
    return SILL_OK;
}

/* Leaves it empty, and ready for use again. */
void buffer_free(struct buffer *buffer);

void buffer_put(struct buffer *buffer, sill_bytes bytes);
/* The low `size` bytes of the value, at most eight. */
void buffer_put_fixed(struct buffer *buffer, uint64_t value, size_t size);
void buffer_put_varint(struct buffer *buffer, uint64_t value);
void buffer_put_sized(struct buffer *buffer, sill_bytes bytes);

static inline sill_status buffer_status(const struct buffer *buffer, sill_error *error)
{
    return buffer->failed ? error_no_memory(error) : SILL_OK;
}

sill_status caller_buffer_append(sill_buffer *buffer, sill_bytes bytes, sill_error *error);

#endif
