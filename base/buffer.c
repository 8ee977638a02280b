#include "base/buffer.h"

#include <stdlib.h>

void buffer_free(struct buffer *buffer)
{
    heap_free(buffer->heap, buffer->data, buffer->capacity);
    *buffer = buffer_on(buffer->heap);
}

static bool make_room(struct buffer *buffer, size_t size)
{
    const bool made = buffer_reserve(buffer, buffer->size + size, NULL) == SILL_OK;
    buffer->failed |= !made;
    return made;
}

void buffer_put(struct buffer *buffer, sill_bytes bytes)
{
    if (make_room(buffer, bytes.size)) {
        bytes_copy(buffer->data + buffer->size, bytes);
        buffer->size += bytes.size;
    }
}

void buffer_put_fixed(struct buffer *buffer, uint64_t value, size_t size)
{
    if (make_room(buffer, sizeof value)) {
        store_le64(buffer->data + buffer->size, value);
        buffer->size += size;
    }
}

void buffer_put_varint(struct buffer *buffer, uint64_t value)
{
    if (make_room(buffer, VARINT_SIZE_MAX)) {
        buffer->size = (size_t)(varint_write(buffer->data + buffer->size, value) - buffer->data);
    }
}

void buffer_put_sized(struct buffer *buffer, sill_bytes bytes)
{
    buffer_put_varint(buffer, bytes.size);
    buffer_put(buffer, bytes);
}

sill_status sill_buffer_reserve(sill_buffer *buffer, size_t capacity, sill_error *error)
{
    REQUIRE_ARGUMENT(buffer, error);
    if (capacity <= buffer->capacity && buffer->data != NULL) {
        return SILL_OK;
    }
    const size_t grown = size_max(capacity, buffer->capacity + buffer->capacity / 2 + 64);
    void *data = grown <= PTRDIFF_MAX ? realloc(buffer->data, grown) : NULL;
    if (data == NULL) {
        return error_no_memory(error);
    }
    buffer->data = data;
    buffer->capacity = grown;
    return SILL_OK;
}

void sill_buffer_free(sill_buffer *buffer)
{
    if (buffer != NULL) {
        free(buffer->data);
        *buffer = (sill_buffer){0};
    }
}

sill_status caller_buffer_append(sill_buffer *buffer, sill_bytes bytes, sill_error *error)
{
    TRY(sill_buffer_reserve(buffer, buffer->size + bytes.size, error));
    bytes_copy((uint8_t *)buffer->data + buffer->size, bytes);
    buffer->size += bytes.size;
    return SILL_OK;
}
