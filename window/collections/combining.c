#include "window/collections/combining.h"

#include "window/collections/collection.h"
#include "window/collections/expiry.h"
#include "window/common/buffers.h"
#include "window/measures/accumulator.h"

sill_status combining_fold(struct instance *instance, sill_bytes later, sill_error *error)
{
    sill_collection *collection = instance->collection;
    struct item_entry entry = {.value = later};
    if (collection->time_to_live == 0) {
        const sill_address address = instance_address(instance, entry.field);
        return sill_table_merge(collection->items, &address, later, error);
    }
    /* The store would fold into an accumulator that is due, so this reads first. */
    TRY(expiry_deadline(collection, &entry.deadline, error));
    struct item_entry old;
    const sill_status status = instance_get(instance, entry.field, &old, error);
    TRY(status);
    if (status == SILL_OK) {
        TRY(assign_bytes(&collection->folded, old.value, error));
        TRY(accumulator_merge(&collection->aggregate, &collection->folded, later, error));
        entry.value = bytes_of(&collection->folded);
    }
    return instance_write(instance, &entry, WRITE_ANYWAY, error);
}

static sill_status accumulate(const sill_aggregate *aggregate, const sill_item *item,
                              sill_buffer *accumulator, sill_error *error)
{
    const sill_event event = {.input = item->value, .time = item->position};
    accumulator->size = 0;
    return accumulator_append(aggregate, &event, accumulator, error);
}

sill_status combining_add(struct instance *instance, const sill_item *items, size_t count,
                          sill_error *error)
{
    sill_collection *collection = instance->collection;
    const sill_aggregate *aggregate = &collection->aggregate;
    sill_buffer *next = &collection->folded;
    TRY(accumulate(aggregate, &items[0], &collection->partial, error));
    for (size_t i = 1; i < count; i++) {
        TRY(accumulate(aggregate, &items[i], next, error));
        TRY(accumulator_merge(aggregate, &collection->partial, bytes_of(next), error));
    }
    return combining_fold(instance, bytes_of(&collection->partial), error);
}
