/* Merges that wait to go to the store together. */
#ifndef WINDOW_OPERATOR_BATCH_H
#define WINDOW_OPERATOR_BATCH_H

#include "window/common/buffers.h"
#include "window/time/place.h"

enum {
    BATCH_OPS_MAX = 256,
    BATCH_BYTES_MAX = 32 << 10, /* One accumulator may pass it. */
};

struct batch {
    size_t count;
    sill_op ops[BATCH_OPS_MAX];
    /* Offsets into `values`, which may move until the batch is sent. */
    size_t value_offsets[BATCH_OPS_MAX];
    struct window_place places[BATCH_OPS_MAX];
    sill_buffer values;
};

/* Merges the bytes of `values` from `offset` to their end into the event's key, at an address whose
 * time and field the caller then sets. The batch must have room. */
static inline sill_address *batch_merge(struct batch *batch, const sill_event *event, size_t offset)
{
    batch->value_offsets[batch->count] = offset;
    /* Field by field: clearing and copying a whole op would cost more than placing the event. */
    sill_op *op = &batch->ops[batch->count++];
    op->kind = SILL_OP_MERGE;
    op->value.size = batch->values.size - offset;
    op->address.key = event->key;
    op->address.group = event->group;
    return &op->address;
}

/* Empties the batch but for `values`, and returns how many of its ops are now ready to run. */
static inline size_t batch_seal(struct batch *batch)
{
    const size_t count = batch->count;
    batch->count = 0;
    for (size_t i = 0; i < count; i++) {
        batch->ops[i].value.data = (uint8_t *)batch->values.data + batch->value_offsets[i];
    }
    return count;
}

#endif
