/* The calls that name items one by one: add, put, get and remove. */
#include "window/collections/collection.h"
#include "window/collections/combining.h"
#include "window/collections/expiry.h"
#include "window/common/buffers.h"
#include "window/measures/accumulator.h"

static const sill_item no_item;

static sill_status check_items(const sill_collection *collection, const sill_item *items,
                               size_t count, sill_error *error)
{
    const size_t size_max =
        SILL_VALUE_SIZE_MAX - (collection->time_to_live > 0 ? DEADLINE_SIZE : 0);
    for (size_t i = 0; i < count; i++) {
        TRY(layout_check_item(collection->layout, &items[i], size_max, error));
    }
    return SILL_OK;
}

static sill_status write_item(struct instance *instance, const sill_item *item,
                              enum write_mode mode, sill_error *error)
{
    sill_collection *collection = instance->collection;
    const struct layout *layout = collection->layout;
    TRY(layout_field(layout, item, instance->head.serial_end, &collection->field, error));
    struct item_entry entry = {bytes_of(&collection->field), layout_value(layout, item), 0};
    TRY(expiry_deadline(collection, &entry.deadline, error));
    const sill_status status = instance_write(instance, &entry, mode, error);
    instance->head.serial_end += status == SILL_OK && layout->tail == TAIL_SERIAL;
    return status;
}

static sill_status add_items(struct instance *instance, const sill_item *items, size_t count,
                             sill_error *error)
{
    const sill_collection *collection = instance->collection;
    if (collection->combines && count > 0) {
        return combining_add(instance, items, count, error);
    }
    const enum write_mode mode =
        collection->layout->tail == TAIL_SERIAL ? WRITE_NEW : WRITE_IF_FREE;
    sill_status answer = SILL_OK;
    for (size_t i = 0; i < count; i++) {
        const sill_status status = write_item(instance, &items[i], mode, error);
        TRY(status);
        answer = status != SILL_OK ? status : answer;
    }
    return answer;
}

sill_status sill_collection_add(sill_collection *collection, const sill_scope *scope,
                                const sill_item *items, size_t count, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    if (count > 0) {
        REQUIRE_ARGUMENT(items, error);
    }
    TRY(check_items(collection, items, count, error));
    struct instance instance;
    TRY(scope_enter(collection, scope, NEED_HEAD, &instance, error));
    return scope_leave(&instance, add_items(&instance, items, count, error), error);
}

/* Among the items that share its key or time, the first with its value. */
static sill_status search(const struct instance *instance, const sill_item *item,
                          struct item_entry *entry, sill_error *error)
{
    sill_collection *collection = instance->collection;
    TRY(layout_field(collection->layout, item, 0, &collection->field, error));
    const sill_bytes lead = {collection->field.data, collection->field.size - ORDERED_SIZE};
    const uint32_t likely_enough = 16;
    struct pass pass =
        pass_over(instance, (sill_span){lead, lead, SILL_SPAN_PREFIX, 0}, likely_enough);
    sill_status status;
    do {
        status = pass_next(&pass, error);
    } while (status == SILL_OK && !bytes_equal(pass.entry.value, item->value));
    *entry = pass.entry;
    return status;
}

static sill_status find_item(const struct instance *instance, const sill_item *item,
                             struct item_entry *entry, sill_error *error)
{
    sill_collection *collection = instance->collection;
    int64_t serial = 0;
    if (layout_is_list(collection->layout)) {
        TRY(instance_list_start(instance, &serial, error));
        if (item->position < 0 || item->position >= instance->head.serial_end - serial) {
            return SILL_NOT_FOUND;
        }
        serial += item->position;
    } else if (collection->layout->tail == TAIL_SERIAL) {
        return search(instance, item, entry, error);
    }
    TRY(layout_field(collection->layout, item, serial, &collection->field, error));
    return instance_get(instance, bytes_of(&collection->field), entry, error);
}

static sill_status put_item(struct instance *instance, const sill_item *item, sill_error *error)
{
    if (!layout_is_list(instance->collection->layout)) {
        return write_item(instance, item, WRITE_ANYWAY, error);
    }
    struct item_entry entry;
    const sill_status status = find_item(instance, item, &entry, error);
    entry.value = item->value;
    return status == SILL_OK ? instance_write(instance, &entry, WRITE_OVER, error) : status;
}

sill_status sill_collection_put(sill_collection *collection, const sill_scope *scope,
                                const sill_item *item, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    REQUIRE_ARGUMENT(item, error);
    const struct layout *layout = collection->layout;
    if (collection->combines || (layout->tail == TAIL_SERIAL && !layout_is_list(layout))) {
        return error_set(error, SILL_INVALID, "write to this %s with sill_collection_add()",
                         layout->name);
    }
    TRY(check_items(collection, item, 1, error));
    struct instance instance;
    TRY(scope_enter(collection, scope, NEED_HEAD, &instance, error));
    return scope_leave(&instance, put_item(&instance, item, error), error);
}

static sill_status get_item(const struct instance *instance, const sill_item *item,
                            sill_buffer *value, sill_error *error)
{
    const sill_collection *collection = instance->collection;
    struct item_entry entry;
    const sill_status status = find_item(instance, item, &entry, error);
    if (status != SILL_OK || value == NULL) {
        return status;
    }
    if (collection->combines) {
        value->size = 0;
        return accumulator_extract(&collection->aggregate, entry.value, value, error);
    }
    return assign_bytes(value, collection->layout->tail == TAIL_VALUE ? item->value : entry.value,
                        error);
}

sill_status sill_collection_get(sill_collection *collection, const sill_scope *scope,
                                const sill_item *item, sill_buffer *value, sill_error *error)
{
    if (value != NULL) {
        value->size = 0;
    }
    REQUIRE_ARGUMENT(collection, error);
    item = item != NULL ? item : &no_item;
    TRY(check_items(collection, item, 1, error));
    const enum need need = collection->layout->tail == TAIL_SERIAL ? NEED_HEAD : NEED_HOME;
    struct instance instance;
    TRY(scope_enter(collection, scope, need, &instance, error));
    return scope_leave(&instance, get_item(&instance, item, value, error), error);
}

static sill_status remove_item(struct instance *instance, const sill_item *item, sill_error *error)
{
    struct item_entry entry;
    const sill_status status = find_item(instance, item, &entry, error);
    return status == SILL_OK ? instance_delete(instance, entry.field, error) : status;
}

sill_status sill_collection_remove(sill_collection *collection, const sill_scope *scope,
                                   const sill_item *item, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    if (layout_is_list(collection->layout)) {
        return error_set(error, SILL_INVALID,
                         "a list keeps its items until it is cleared; an ordered list need not");
    }
    item = item != NULL ? item : &no_item;
    TRY(check_items(collection, item, 1, error));
    struct instance instance;
    TRY(scope_enter(collection, scope, NEED_HEAD, &instance, error));
    return scope_leave(&instance, remove_item(&instance, item, error), error);
}
