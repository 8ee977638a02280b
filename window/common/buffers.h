/* Shorthands for sill_buffer, in which the operator keeps all of its working bytes. */
#ifndef WINDOW_COMMON_BUFFERS_H
#define WINDOW_COMMON_BUFFERS_H

#include "base/bytes.h"
#include "base/error.h"

static inline sill_bytes bytes_of(const sill_buffer *buffer)
{
    return (sill_bytes){buffer->data, buffer->size};
}

static inline uint8_t *end_of(const sill_buffer *buffer)
{
    return (uint8_t *)buffer->data + buffer->size;
}

/* Makes room for `size` more bytes. `data` is then never NULL. */
static inline sill_status reserve_more(sill_buffer *buffer, size_t size, sill_error *error)
{
    if (buffer->data != NULL && size <= buffer->capacity - buffer->size) {
        return SILL_OK;
    }
    return sill_buffer_reserve(buffer, buffer->size + size, error);
}

static inline sill_status append_bytes(sill_buffer *buffer, sill_bytes bytes, sill_error *error)
{
    TRY(reserve_more(buffer, bytes.size, error));
    bytes_copy(end_of(buffer), bytes);
    buffer->size += bytes.size;
    return SILL_OK;
}

static inline sill_status assign_bytes(sill_buffer *buffer, sill_bytes bytes, sill_error *error)
{
    buffer->size = 0;
    return append_bytes(buffer, bytes, error);
}

#endif
