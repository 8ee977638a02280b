#include "store/model/reference.h"

#include <stdlib.h>

#include "store/combiners.h"

static const struct order stored_order = {.parts = BY_GROUP_KEY_TIME};
static struct piece *allocated_last;

static void *resize(void *memory, size_t size)
{
    memory = realloc(memory, size);
    REQUIRE(memory != NULL, "out of memory");
    return memory;
}

static int compare_numbers(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int compare_bytes(sill_bytes left, sill_bytes right)
{
    const size_t shared = left.size < right.size ? left.size : right.size;
    const int sign = shared > 0 ? memcmp(left.data, right.data, shared) : 0;
    return sign != 0 ? compare_numbers(sign, 0)
                     : compare_numbers((int64_t)left.size, (int64_t)right.size);
}

int64_t bucket_of(int64_t time, int64_t bucket_span)
{
    return bucket_span == 0 ? 0 : time / bucket_span - (time % bucket_span < 0);
}

int order_compare(const struct order *order, const sill_address *left, const sill_address *right)
{
    const int time = compare_numbers(left->time, right->time);
    const int signs[] = {
        compare_numbers(bucket_of(left->time, order->bucket_span),
                        bucket_of(right->time, order->bucket_span)),
        order->parts == BY_TIME_GROUP_KEY ? time : 0,
        compare_numbers(left->group, right->group),
        order->parts == BY_GROUP_TIME_KEY ? time : 0,
        compare_bytes(left->key, right->key),
        time,
        compare_bytes(left->field, right->field),
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (signs[i] != 0) {
            return order->backward ? -signs[i] : signs[i];
        }
    }
    return 0;
}

struct reference reference_copy(const struct reference *table)
{
    struct reference copy = *table;
    copy.entries = calloc(table->count + 1, sizeof *table->entries);
    REQUIRE(copy.entries != NULL, "out of memory");
    for (size_t i = 0; i < table->count; i++) {
        copy.entries[i] = table->entries[i];
    }
    return copy;
}

void reference_free(struct reference *table)
{
    free(table->entries);
    *table = (struct reference){0};
}

static const struct piece *piece_new(sill_bytes bytes, const struct piece *previous)
{
    struct piece *piece = resize(NULL, sizeof *piece);
    *piece =
        (struct piece){bytes, previous != NULL ? previous->index + 1 : 0, previous, allocated_last};
    allocated_last = piece;
    return piece;
}

void reference_free_pieces(void)
{
    while (allocated_last != NULL) {
        struct piece *piece = allocated_last;
        allocated_last = piece->allocated_before;
        free(piece);
    }
}

/* Whether there is an entry at `address`. Either way `index` is its place. */
static bool locate(const struct reference *table, const sill_address *address, size_t *index)
{
    size_t end = table->count;
    for (*index = 0; *index < end;) {
        const size_t middle = (*index + end) / 2;
        const int sign = order_compare(&stored_order, &table->entries[middle].address, address);
        if (sign == 0) {
            *index = middle;
            return true;
        }
        if (sign < 0) {
            *index = middle + 1;
        } else {
            end = middle;
        }
    }
    return false;
}

const struct entry *reference_find(const struct reference *table, const sill_address *address)
{
    size_t index = 0;
    return locate(table, address, &index) ? &table->entries[index] : NULL;
}

static void set_entry(struct reference *table, const sill_address *address,
                      const struct piece *last)
{
    size_t index = 0;
    if (!locate(table, address, &index)) {
        table->entries = resize(table->entries, (table->count + 1) * sizeof *table->entries);
        struct entry *place = &table->entries[index];
        memmove(place + 1, place, (table->count++ - index) * sizeof *place);
    }
    table->entries[index] = (struct entry){*address, last};
}

static void remove_entry(struct reference *table, const sill_address *address)
{
    size_t index = 0;
    if (locate(table, address, &index)) {
        struct entry *place = &table->entries[index];
        memmove(place, place + 1, (--table->count - index) * sizeof *place);
    }
}

sill_status reference_apply(struct reference *table, const sill_op *op, const struct piece **before)
{
    size_t index = 0;
    *before = locate(table, &op->address, &index) ? table->entries[index].last : NULL;
    if (op->kind == SILL_OP_GET) {
        return *before != NULL ? SILL_OK : SILL_NOT_FOUND;
    }
    if (op->address.time < table->horizon) {
        return SILL_EXPIRED;
    }
    if (op->kind == SILL_OP_PUT_IF_ABSENT && *before != NULL) {
        return SILL_EXISTS;
    }
    if (op->kind == SILL_OP_DELETE) {
        remove_entry(table, &op->address);
    } else {
        const bool adds = op->kind == SILL_OP_APPEND || op->kind == SILL_OP_MERGE;
        set_entry(table, &op->address, piece_new(op->value, adds ? *before : NULL));
    }
    return (op->flags & SILL_OP_RETURN_OLD) != 0 && *before == NULL ? SILL_NOT_FOUND : SILL_OK;
}

static bool span_holds(const sill_span *span, sill_bytes bytes)
{
    if (compare_bytes(bytes, span->from) < 0) {
        return false;
    }
    if (span->kind == SILL_SPAN_PREFIX && bytes.size > span->to.size) {
        bytes.size = span->to.size;
    }
    const int sign = compare_bytes(bytes, span->to);
    return span->kind == SILL_SPAN_OPEN || sign < 0 ||
           (sign == 0 && span->kind != SILL_SPAN_BEFORE);
}

static bool range_holds(const sill_range *range, const sill_address *address)
{
    return address->group >= range->group_first && address->group <= range->group_last &&
           address->time >= range->time_first && address->time <= range->time_last &&
           span_holds(&range->key, address->key) && span_holds(&range->field, address->field);
}

static void keep_only(struct reference *table, const sill_range *range, bool inside)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (range_holds(range, &table->entries[i].address) == inside) {
            table->entries[kept++] = table->entries[i];
        }
    }
    table->count = kept;
}

void reference_delete_range(struct reference *table, const sill_range *range)
{
    keep_only(table, range, false);
}

void reference_purge(struct reference *table, int64_t horizon)
{
    if (horizon > table->horizon) {
        sill_range living = SILL_RANGE_ALL;
        living.time_first = horizon;
        keep_only(table, &living, true);
        table->horizon = horizon;
    }
}

static int compare_entries(const void *left, const void *right, void *order)
{
    return order_compare(order, &((const struct entry *)left)->address,
                         &((const struct entry *)right)->address);
}

struct reference reference_select(const struct reference *table, const sill_range *range,
                                  struct order order)
{
    struct reference selection = reference_copy(table);
    keep_only(&selection, range, true);
    qsort_r(selection.entries, selection.count, sizeof(struct entry), compare_entries, &order);
    return selection;
}

sill_bytes *pieces_in_order(const struct piece *last)
{
    sill_bytes *pieces = calloc(last->index + 1, sizeof *pieces);
    REQUIRE(pieces != NULL, "out of memory");
    for (const struct piece *piece = last; piece != NULL; piece = piece->previous) {
        pieces[piece->index] = piece->bytes;
    }
    return pieces;
}

bool reference_value_is(const struct reference *table, const struct piece *last, sill_bytes value)
{
    if (last->index == 0) {
        return bytes_equal(last->bytes, value);
    }
    sill_bytes *partials = pieces_in_order(last);
    sill_buffer folded = {0};
    buffer_assign(&folded, partials[0]);
    for (uint64_t i = 1; i <= last->index; i++) {
        combiner_fold(table->options.combiner, &folded, partials[i]);
    }
    const bool equal = bytes_equal(bytes_of(folded), value);
    sill_buffer_free(&folded);
    free(partials);
    return equal;
}
