#include "window/collections/instance.h"

#include "window/collections/collection.h"
#include "window/collections/expiry.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"
#include "window/common/owner.h"

enum {
    PASS_ROWS_MAX = 1024
};

static sill_address head_address(const sill_scope *scope)
{
    return (sill_address){.key = scope->key, .time = scope->window, .group = scope->group};
}

static sill_status read_head(struct instance *instance, sill_error *error)
{
    sill_collection *collection = instance->collection;
    struct head *head = &instance->head;
    const sill_address address = head_address(&instance->scope);
    const sill_status status =
        sill_table_get(collection->heads, &address, &collection->found, error);
    TRY(status);
    if (status == SILL_NOT_FOUND) {
        head->home = collection->for_sessions ? (int64_t)collection->next_home++ : head->home;
        return SILL_OK;
    }
    struct reader reader = reader_of(bytes_of(&collection->found));
    head->home = zigzag_decode(read_varint(&reader));
    head->size = read_varint(&reader);
    head->serial_first = zigzag_decode(read_varint(&reader));
    head->serial_end = zigzag_decode(read_varint(&reader));
    /* No host adds this many items, and below it no sum of serials overflows. */
    const int64_t most = INT64_MAX / 4;
    const bool sound = !reader.failed && head->size <= (uint64_t)most && head->serial_first <= 0 &&
                       head->serial_first >= -most && head->serial_end >= 0 &&
                       head->serial_end <= most;
    return sound ? SILL_OK : error_malformed(error);
}

sill_status instance_load(struct instance *instance, sill_collection *collection,
                          const sill_scope *scope, enum need need, sill_error *error)
{
    *instance = (struct instance){collection, *scope, .head = {.home = scope->window}};
    if (collection->heads != NULL && (need == NEED_HEAD || collection->for_sessions)) {
        TRY(read_head(instance, error));
    }
    instance->saved = instance->head;
    return SILL_OK;
}

sill_status instance_save(const struct instance *instance, sill_error *error)
{
    sill_table *heads = instance->collection->heads;
    const struct head *head = &instance->head;
    if (heads == NULL || memcmp(head, &instance->saved, sizeof *head) == 0) {
        return SILL_OK;
    }
    const sill_address address = head_address(&instance->scope);
    if (head->size == 0) {
        return sill_table_delete(heads, &address, error);
    }
    uint8_t bytes[4 * VARINT_SIZE_MAX];
    uint8_t *end = varint_write(bytes, zigzag_encode(head->home));
    end = varint_write(end, head->size);
    end = varint_write(end, zigzag_encode(head->serial_first));
    end = varint_write(end, zigzag_encode(head->serial_end));
    return sill_table_put(heads, &address, (sill_bytes){bytes, (size_t)(end - bytes)}, error);
}

sill_address instance_address(const struct instance *instance, sill_bytes field)
{
    return (sill_address){.key = instance->scope.key,
                          .field = field,
                          .time = instance->head.home,
                          .group = instance->scope.group};
}

/* Returns SILL_EXPIRED for an entry that is due. */
static sill_status unwrap(const sill_collection *collection, sill_bytes field, sill_bytes stored,
                          struct item_entry *entry, sill_error *error)
{
    *entry = (struct item_entry){.field = field, .value = stored};
    if (collection->time_to_live == 0) {
        return SILL_OK;
    }
    if (stored.size < DEADLINE_SIZE) {
        return error_malformed(error);
    }
    struct reader reader = reader_of(stored);
    entry->deadline = (int64_t)read_fixed(&reader, DEADLINE_SIZE);
    entry->value = read_bytes(&reader, reader.left);
    return entry->deadline > collection->clock ? SILL_OK : SILL_EXPIRED;
}

static sill_status look_up(const struct instance *instance, sill_bytes field,
                           struct item_entry *entry, sill_error *error)
{
    sill_collection *collection = instance->collection;
    const sill_address address = instance_address(instance, field);
    const sill_status status =
        sill_table_get(collection->items, &address, &collection->found, error);
    return status == SILL_OK ? unwrap(collection, field, bytes_of(&collection->found), entry, error)
                             : status;
}

sill_status instance_get(const struct instance *instance, sill_bytes field,
                         struct item_entry *entry, sill_error *error)
{
    const sill_status status = look_up(instance, field, entry, error);
    return status == SILL_EXPIRED ? SILL_NOT_FOUND : status;
}

static sill_status store_entry(const struct instance *instance, const struct item_entry *entry,
                               sill_op_kind kind, sill_error *error)
{
    sill_collection *collection = instance->collection;
    sill_op op = {instance_address(instance, entry->field), entry->value, .kind = (uint16_t)kind};
    if (collection->time_to_live > 0) {
        const sill_bytes deadline = {&entry->deadline, DEADLINE_SIZE};
        TRY(assign_bytes(&collection->stamped, deadline, error));
        TRY(append_bytes(&collection->stamped, entry->value, error));
        op.value = bytes_of(&collection->stamped);
    }
    TRY(sill_table_apply(collection->items, &op, 1, NULL, error));
    if (op.status == SILL_OK && collection->time_to_live > 0) {
        return expiry_note(collection, op.address, entry->deadline, error);
    }
    return op.status;
}

sill_status instance_write(struct instance *instance, const struct item_entry *entry,
                           enum write_mode mode, sill_error *error)
{
    const sill_collection *collection = instance->collection;
    if (mode == WRITE_OVER || (mode == WRITE_ANYWAY && collection->heads == NULL)) {
        return store_entry(instance, entry, SILL_OP_PUT, error);
    }
    sill_status status = store_entry(
        instance, entry, mode == WRITE_NEW ? SILL_OP_PUT : SILL_OP_PUT_IF_ABSENT, error);
    instance->head.size += status == SILL_OK;
    if (status != SILL_EXISTS) {
        return status;
    }
    bool replaces = mode == WRITE_ANYWAY;
    if (!replaces && collection->time_to_live > 0) {
        struct item_entry old;
        status = look_up(instance, entry->field, &old, error);
        TRY(status);
        replaces = status == SILL_EXPIRED;
    }
    return replaces ? store_entry(instance, entry, SILL_OP_PUT, error) : SILL_EXISTS;
}

sill_status instance_delete(struct instance *instance, sill_bytes field, sill_error *error)
{
    const sill_address address = instance_address(instance, field);
    TRY(sill_table_delete(instance->collection->items, &address, error));
    instance->head.size -= instance->head.size > 0;
    return SILL_OK;
}

sill_status instance_delete_if_due(struct instance *instance, sill_bytes field, sill_error *error)
{
    struct item_entry entry;
    const sill_status status = look_up(instance, field, &entry, error);
    TRY(status);
    return status == SILL_EXPIRED ? instance_delete(instance, field, error) : SILL_OK;
}

/* The clock never goes back and a list's items keep their deadlines, so those that are due or
 * deleted all come before the others. */
sill_status instance_list_start(const struct instance *instance, int64_t *serial, sill_error *error)
{
    int64_t low = instance->head.serial_end - (int64_t)instance->head.size;
    int64_t high = instance->collection->time_to_live > 0 ? instance->head.serial_end : low;
    /* Most often nothing is due, which the first look shows. */
    for (int64_t middle = low; low < high; middle = low + (high - low) / 2) {
        uint8_t field[ORDERED_SIZE];
        ordered_store(field, middle);
        struct item_entry entry;
        const sill_status status =
            instance_get(instance, (sill_bytes){field, sizeof field}, &entry, error);
        TRY(status);
        if (status == SILL_OK) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    *serial = low;
    return SILL_OK;
}

struct pass pass_over(const struct instance *instance, sill_span fields, uint32_t expected)
{
    struct pass pass = {.instance = instance, .scan = SILL_SCAN_INIT};
    pass.scan.rows_max = (uint32_t)size_min(expected, PASS_ROWS_MAX);
    pass.scan.bytes_max = PAGE_BYTES_MAX;
    pass.scan.range = range_of_owner((struct owner){instance->scope.key, instance->scope.group});
    pass.scan.range.time_first = pass.scan.range.time_last = instance->head.home;
    pass.scan.range.field = fields;
    return pass;
}

static sill_status fetch_rows(struct pass *pass, sill_error *error)
{
    sill_collection *collection = pass->instance->collection;
    if (pass->started) {
        pass->scan.rows_max = (uint32_t)size_min(2 * (size_t)pass->scan.rows_max, PASS_ROWS_MAX);
    } else {
        collection->bookmark.size = 0;
    }
    pass->started = true;
    pass->next_row = 0;
    return sill_table_scan(collection->items, &pass->scan, &collection->bookmark, &collection->rows,
                           error);
}

sill_status pass_next(struct pass *pass, sill_error *error)
{
    const struct instance *instance = pass->instance;
    const sill_page *rows = &instance->collection->rows;
    if (instance->collection->heads == NULL) { /* A scan would sort the bucket for one entry. */
        const bool first = !pass->started;
        pass->started = true;
        return first ? instance_get(instance, (sill_bytes){NULL, 0}, &pass->entry, error)
                     : SILL_NOT_FOUND;
    }
    sill_status status = SILL_EXPIRED;
    while (status == SILL_EXPIRED) {
        if (instance->head.size == 0) {
            return SILL_NOT_FOUND;
        }
        if (!pass->started || (pass->next_row == rows->count && rows->more != 0)) {
            TRY(fetch_rows(pass, error));
        }
        if (pass->next_row == rows->count) {
            return SILL_NOT_FOUND;
        }
        const sill_row *row = &rows->rows[pass->next_row++];
        status = unwrap(instance->collection, row->address.field, row->value, &pass->entry, error);
    }
    return status;
}
