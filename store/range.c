#include "store/range.h"

#include "base/options.h"
#include "spill/filter.h"

static sill_status check_span(const sill_span *span, sill_error *error)
{
    if (span->kind > SILL_SPAN_PREFIX) {
        return error_set(error, SILL_INVALID, "%u is no sill_span_kind", span->kind);
    }
    TRY(CHECK_BYTES(span->from, "a span's `from`", SILL_KEY_SIZE_MAX, error));
    return CHECK_BYTES(span->to, "a span's `to`", SILL_KEY_SIZE_MAX, error);
}

sill_status range_check(const sill_range *range, sill_error *error)
{
    TRY(check_span(&range->key, error));
    return check_span(&range->field, error);
}

/* A prefix ends before the least bytes that are greater than all that start with it. */
static sill_status set_high(const sill_span *span, struct buffer *memory, sill_bytes *high,
                            enum high_end *end, sill_error *error)
{
    static const enum high_end ends[] = {HIGH_OPEN, HIGH_EXCLUSIVE, HIGH_INCLUSIVE, HIGH_EXCLUSIVE};
    *high = span->to;
    *end = ends[span->kind];
    if (span->kind != SILL_SPAN_PREFIX) {
        return SILL_OK;
    }
    TRY(buffer_assign(memory, span->to, error));
    while (memory->size > 0 && ++memory->data[memory->size - 1] == 0) {
        memory->size--;
    }
    *high = buffer_bytes(memory);
    *end = memory->size > 0 ? HIGH_EXCLUSIVE : HIGH_OPEN;
    return SILL_OK;
}

sill_status range_init(struct range *range, sill_table *table, const sill_range *given,
                       bool backward, sill_error *error)
{
    const int64_t horizon = table->contents.horizon;
    const uint32_t group_min = table->store->groups.owned.first;
    const uint32_t group_max = table->store->groups.owned.end - 1;
    *range = (struct range){
        .order = table->contents.schema->order,
        .backward = backward,
        .low = {.key = given->key.from,
                .field = given->field.from,
                .time = given->time_first > horizon ? given->time_first : horizon,
                .group = given->group_first > group_min ? given->group_first : group_min},
        .high = {.time = given->time_last,
                 .group = given->group_last < group_max ? given->group_last : group_max}};
    struct store_reader *reader = &table->store->reader;
    TRY(set_high(&given->key, &reader->key_end, &range->high.key, &range->ends[KEY], error));
    TRY(set_high(&given->field, &reader->field_end, &range->high.field, &range->ends[FIELD],
                 error));
    range->bounded[GROUP] = range->low.group > group_min || range->high.group < group_max;
    range->bounded[KEY] = range->low.key.size > 0 || range->ends[KEY] != HIGH_OPEN;
    range->bounded[TIME] = true;
    range->bounded[FIELD] = range->low.field.size > 0 || range->ends[FIELD] != HIGH_OPEN;
    return SILL_OK;
}

uint64_t range_hash(const struct range *range)
{
    const uint64_t numbers[] = {
        range->backward,   range->ends[KEY],          range->ends[FIELD],        range->low.group,
        range->high.group, (uint64_t)range->low.time, (uint64_t)range->high.time};
    const uint64_t low =
        hash_bytes(range->low.field, hash_bytes(range->low.key, checksum(numbers, sizeof numbers)));
    return hash_bytes(range->high.field, hash_bytes(range->high.key, low));
}

static inline int compare_component(enum component component, const sill_address *a,
                                    const sill_address *b)
{
    switch (component) {
    case GROUP:
        return COMPARE(a->group, b->group);
    case KEY:
        return bytes_compare(a->key, b->key);
    case TIME:
        return COMPARE(a->time, b->time);
    default:
        return bytes_compare(a->field, b->field);
    }
}

static void copy_component(enum component component, sill_address *to, const sill_address *from)
{
    switch (component) {
    case GROUP:
        to->group = from->group;
        break;
    case KEY:
        to->key = from->key;
        break;
    case TIME:
        to->time = from->time;
        break;
    default:
        to->field = from->field;
    }
}

/* Where a scan enters the range among the entries that share the components before `position`. */
static struct bound entrance(const struct range *range, const sill_address *shared, int position)
{
    struct bound bound = bound_beside(shared, COMPONENT_COUNT, range->backward);
    for (; position < COMPONENT_COUNT; position++) {
        const enum component component = order_component(range->order, position);
        copy_component(component, &bound.address, range->backward ? &range->high : &range->low);
        if (range->backward && range->ends[component] != HIGH_INCLUSIVE) {
            bound.after = range->ends[component] == HIGH_OPEN;
            bound.depth = bound.after ? position : position + 1;
            break;
        }
    }
    return bound;
}

struct bound range_start(const struct range *range)
{
    return entrance(range, &range->low, 0);
}

/* Whether the components before `depth` are each at the last value that the scan allows. */
static bool is_at_end(const struct range *range, const sill_address *address, int depth,
                      bool backward)
{
    for (int position = 0; position < depth; position++) {
        const enum component component = order_component(range->order, position);
        if ((!backward && range->ends[component] != HIGH_INCLUSIVE) ||
            compare_component(component, address, backward ? &range->low : &range->high) != 0) {
            return false;
        }
    }
    return true;
}

bool range_has_one_key(const struct range *range)
{
    return is_at_end(range, &range->low, filter_depth(range->order), false);
}

bool range_has_one_field(const struct range *range)
{
    return range->ends[FIELD] == HIGH_INCLUSIVE && bytes_equal(range->low.field, range->high.field);
}

static inline bool is_above(const struct range *range, enum component component,
                            const sill_address *address)
{
    return range->ends[component] != HIGH_OPEN &&
           compare_component(component, address, &range->high) >=
               (range->ends[component] == HIGH_INCLUSIVE);
}

enum range_verdict range_judge(const struct range *range, const sill_address *address,
                               struct bound *next)
{
    for (int position = 0; position < COMPONENT_COUNT; position++) {
        const enum component component = order_component(range->order, position);
        if (!range->bounded[component]) {
            continue;
        }
        const bool below = compare_component(component, address, &range->low) < 0;
        const bool above = is_above(range, component, address);
        if (range->backward ? above : below) {
            *next = entrance(range, address, position);
            return RANGE_SKIP;
        }
        if (above || below) {
            *next = bound_beside(address, position, !range->backward);
            return is_at_end(range, address, position, range->backward) ? RANGE_OVER : RANGE_SKIP;
        }
    }
    return RANGE_INSIDE;
}
