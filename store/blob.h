/* Bytes that a table and its snapshots share, so that a checkpoint does not copy them. NULL is an
 * empty one. Everything here needs the store's lock. */
#ifndef STORE_BLOB_H
#define STORE_BLOB_H

#include "base/buffer.h"

struct blob {
    size_t references;
    size_t size;
    uint8_t data[];
};

static inline struct blob *blob_retain(struct blob *blob)
{
    if (blob != NULL) {
        blob->references++;
    }
    return blob;
}

static inline void blob_release(struct heap *heap, struct blob *blob)
{
    if (blob != NULL && --blob->references == 0) {
        heap_free(heap, blob, sizeof *blob + blob->size);
    }
}

/* Replaces `*blob` with a copy of the bytes. On failure it is as before. */
static inline sill_status blob_assign(struct heap *heap, struct blob **blob, sill_bytes bytes,
                                      sill_error *error)
{
    struct blob *copy = NULL;
    if (bytes.size > 0) {
        copy = heap_alloc(heap, sizeof *copy + bytes.size);
        if (copy == NULL) {
            return error_no_memory(error);
        }
        *copy = (struct blob){1, bytes.size};
        bytes_copy(copy->data, bytes);
    }
    blob_release(heap, *blob);
    *blob = copy;
    return SILL_OK;
}

static inline sill_bytes blob_bytes(const struct blob *blob)
{
    return blob != NULL ? (sill_bytes){blob->data, blob->size} : (sill_bytes){NULL, 0};
}

#endif
