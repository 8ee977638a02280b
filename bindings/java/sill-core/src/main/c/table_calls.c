/* The one call that reads and writes tables. Its request, from the class Batch, is any number of
 * writes and then at most one query. Numbers are big-endian, and "sized" is a u32 and its bytes.
 *
 *   entry     i64 time, u32 group, u32 key size, u32 field size, u32 value size, the three
 *   write     u32 sill_op_kind, entry
 *   get       u32 SILL_OP_GET, entry                                       reply: the value
 *   list      u32 QUERY_LIST, entry, i64 first item                        reply: page
 *   scan      u32 QUERY_SCAN, range, u32 flags, u32 rows, sized bookmark   reply: page
 *   earliest  u32 QUERY_EARLIEST, u32 first group, u32 end,
 *             i64 last time, u32 rows                                      reply: page
 *   erase     u32 QUERY_ERASE, range
 *   range     u32 first group, u32 last, i64 first time, i64 last, key span, field span
 *   span      u32 sill_span_kind, sized from, sized to
 *   page      u32 rows, u32 more, sized bookmark, and for each row: u32 "starts its entry", entry
 */
#include "bridge.h"

enum {
    QUERY_LIST = 16,
    QUERY_SCAN,
    QUERY_EARLIEST,
    QUERY_ERASE,
    OPS_AT_ONCE = 128,
    ROW_HEADER_BYTES = 28,
    PAGE_HEADER_BYTES = 12,
    NO_REPLY = -1,
    LAST_WRITE_EXPIRED = -2,
    KEPT_BYTES_MAX = 4 << 20,
};

struct call {
    struct bridge *bridge;
    sill_table *table;
    struct reader request;
    uint8_t *reply;
    size_t reply_capacity;
    jlong reply_size; /* If it is over the capacity, nothing was written. */
    sill_error error;
};

static sill_status check_request(struct call *call)
{
    return call->request.failed ? fail(&call->error, SILL_INVALID,
                                       "a malformed request: do two threads share one Batch?")
                                : SILL_OK;
}

static inline void read_entry(struct reader *reader, sill_address *address, sill_bytes *value)
{
    address->time = read_i64(reader);
    address->group = read_u32(reader);
    address->reserved = 0;
    const uint32_t key_size = read_u32(reader);
    const uint32_t field_size = read_u32(reader);
    const uint32_t value_size = read_u32(reader);
    address->key = read_bytes(reader, key_size);
    address->field = read_bytes(reader, field_size);
    *value = read_bytes(reader, value_size);
}

static void read_span(struct reader *reader, sill_span *span)
{
    span->kind = read_u32(reader);
    span->from = read_sized(reader);
    span->to = read_sized(reader);
}

static sill_range read_range(struct reader *reader)
{
    sill_range range = SILL_RANGE_ALL;
    range.group_first = read_u32(reader);
    range.group_last = read_u32(reader);
    range.time_first = read_i64(reader);
    range.time_last = read_i64(reader);
    read_span(reader, &range.key);
    read_span(reader, &range.field);
    return range;
}

static inline uint8_t *write_u32(uint8_t *at, size_t number)
{
    const uint32_t swapped = __builtin_bswap32((uint32_t)number);
    memcpy(at, &swapped, sizeof swapped);
    return at + sizeof swapped;
}

static inline uint8_t *write_bytes(uint8_t *at, sill_bytes bytes)
{
    if (bytes.size > 0) {
        memcpy(at, bytes.data, bytes.size);
    }
    return at + bytes.size;
}

/* The rows of a list go without their key and field, which the caller has just given. */
static void reply_with_page(struct call *call, sill_bytes bookmark, bool with_addresses)
{
    const sill_page *page = &call->bridge->page;
    size_t size = PAGE_HEADER_BYTES + bookmark.size + page->count * ROW_HEADER_BYTES;
    for (const sill_row *row = page->rows; row < page->rows + page->count; row++) {
        size +=
            row->value.size + with_addresses * (row->address.key.size + row->address.field.size);
    }
    call->reply_size = (jlong)size;
    if (size > call->reply_capacity) {
        return;
    }
    uint8_t *at = write_u32(write_u32(call->reply, page->count), page->more);
    at = write_bytes(write_u32(at, bookmark.size), bookmark);
    for (const sill_row *row = page->rows; row < page->rows + page->count; row++) {
        const sill_bytes key = with_addresses ? row->address.key : (sill_bytes){NULL, 0};
        const sill_bytes field = with_addresses ? row->address.field : (sill_bytes){NULL, 0};
        const uint64_t time = (uint64_t)row->address.time;
        at = write_u32(write_u32(write_u32(at, row->item == 0), time >> 32), time);
        at = write_u32(write_u32(at, row->address.group), key.size);
        at = write_u32(write_u32(at, field.size), row->value.size);
        at = write_bytes(write_bytes(write_bytes(at, key), field), row->value);
    }
}

static sill_status query_list(struct call *call)
{
    sill_address address;
    sill_bytes unused;
    read_entry(&call->request, &address, &unused);
    const uint64_t first_item = (uint64_t)read_i64(&call->request);
    sill_status status = check_request(call);
    if (status == SILL_OK) {
        status = sill_table_read_list(call->table, &address, first_item, 0, &call->bridge->page,
                                      &call->error);
    }
    if (status == SILL_OK) {
        reply_with_page(call, (sill_bytes){NULL, 0}, false);
    }
    return status;
}

static sill_status query_scan(struct call *call)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.range = read_range(&call->request);
    scan.flags = read_u32(&call->request);
    scan.rows_max = read_u32(&call->request);
    const sill_bytes given = read_sized(&call->request);
    sill_buffer *bookmark = &call->bridge->bookmark;
    sill_status status = check_request(call);
    if (status == SILL_OK) {
        status = sill_buffer_reserve(bookmark, given.size + 1, &call->error);
    }
    if (status == SILL_OK) {
        (void)write_bytes(bookmark->data, given);
        bookmark->size = given.size;
        status = sill_table_scan(call->table, &scan, bookmark, &call->bridge->page, &call->error);
    }
    if (status == SILL_OK) {
        reply_with_page(call, (sill_bytes){bookmark->data, bookmark->size}, true);
    }
    return status;
}

static sill_status query_earliest(struct call *call)
{
    sill_groups groups;
    groups.first = read_u32(&call->request);
    groups.end = read_u32(&call->request);
    const int64_t time_last = read_i64(&call->request);
    const uint32_t rows_max = read_u32(&call->request);
    sill_status status = check_request(call);
    if (status == SILL_OK) {
        status = sill_table_earliest(call->table, groups, time_last, rows_max, &call->bridge->page,
                                     &call->error);
    }
    if (status == SILL_OK) {
        reply_with_page(call, (sill_bytes){NULL, 0}, true);
    }
    return status;
}

static sill_status query_erase(struct call *call)
{
    const sill_range range = read_range(&call->request);
    const sill_status status = check_request(call);
    return status == SILL_OK ? sill_table_delete_range(call->table, &range, &call->error) : status;
}

static sill_status query(struct call *call, uint32_t kind)
{
    switch (kind) {
    case QUERY_LIST:
        return query_list(call);
    case QUERY_SCAN:
        return query_scan(call);
    case QUERY_EARLIEST:
        return query_earliest(call);
    case QUERY_ERASE:
        return query_erase(call);
    default:
        call->request.failed = true;
        return check_request(call);
    }
}

static sill_status apply(struct call *call, sill_op *ops, size_t count)
{
    sill_status status = check_request(call);
    if (status != SILL_OK || count == 0) {
        return status;
    }
    status = sill_table_apply(call->table, ops, count, &call->bridge->value, &call->error);
    const sill_op *last = &ops[count - 1];
    if (status == SILL_OK && last->kind == SILL_OP_GET && last->status == SILL_OK) {
        call->reply_size = (jlong)last->result.size;
        if (last->result.size <= call->reply_capacity) {
            (void)write_bytes(call->reply, last->result);
        }
    }
    return status;
}

static sill_status run(struct call *call)
{
    sill_op ops[OPS_AT_ONCE];
    size_t count = 0;
    while (call->request.left > 0) {
        const uint32_t kind = read_u32(&call->request);
        if (kind >= QUERY_LIST || count == OPS_AT_ONCE) {
            const sill_status so_far = apply(call, ops, count);
            count = 0;
            if (so_far != SILL_OK || kind >= QUERY_LIST) {
                return so_far == SILL_OK ? query(call, kind) : so_far;
            }
        }
        sill_op *op = &ops[count++];
        op->kind = (uint16_t)kind;
        op->flags = 0;
        read_entry(&call->request, &op->address, &op->value);
    }
    const sill_status status = apply(call, ops, count);
    if (status == SILL_OK && count > 0 && ops[count - 1].kind != SILL_OP_GET &&
        ops[count - 1].status == SILL_EXPIRED) {
        call->reply_size = LAST_WRITE_EXPIRED;
    }
    return status;
}

static jlong table_call(JNIEnv *env, jclass native, jlong store, jlong table, jlong request,
                        jint request_size, jlong reply, jint reply_capacity)
{
    (void)native;
    struct call call; /* Not cleared: the error is large. */
    call.bridge = pointer_of(store);
    call.table = pointer_of(table);
    call.reply = pointer_of(reply);
    call.reply_capacity = (size_t)reply_capacity;
    call.reply_size = NO_REPLY;

    /* Sill relies on its arguments standing still, which Java cannot promise of its buffer. */
    sill_buffer *copy = &call.bridge->request;
    const size_t size = (size_t)request_size;
    sill_status status =
        size < copy->capacity ? SILL_OK : sill_buffer_reserve(copy, size + 1, &call.error);
    if (status == SILL_OK) {
        memcpy(copy->data, pointer_of(request), size);
        call.request = (struct reader){copy->data, size, false};
        status = run(&call);
    }
    if (size > KEPT_BYTES_MAX || call.reply_size > KEPT_BYTES_MAX) {
        bridge_trim(call.bridge, KEPT_BYTES_MAX);
    }
    return status >= 0 || succeeded(env, status, &call.error) ? call.reply_size : NO_REPLY;
}

jint register_table_calls(JNIEnv *env, jclass native)
{
    static const JNINativeMethod methods[] = {NATIVE_METHOD("tableCall", "(JJJIJI)J", table_call)};
    return (*env)->RegisterNatives(env, native, methods, COUNT_OF(methods));
}
