#include "window/measures/accumulator.h"

#include "base/options.h"
#include "window/common/buffers.h"
#include "window/measures/measures.h"

sill_status aggregate_read(sill_aggregate *aggregate, const sill_aggregate *given,
                           sill_error *error)
{
    TRY(options_read(aggregate, sizeof *aggregate, given, "sill_aggregate", error));
    TRY(options_check_flags(aggregate->flags,
                            SILL_AGGREGATE_THREAD_SAFE | SILL_AGGREGATE_COMMUTATIVE,
                            "sill_aggregate", error));
    if (aggregate->name == NULL || aggregate->name[0] == '\0' || aggregate->add == NULL ||
        aggregate->merge == NULL) {
        return error_set(error, SILL_INVALID, "windows need an aggregate with name, add and merge");
    }
    const sill_bytes name = {aggregate->name, strlen(aggregate->name)};
    return CHECK_BYTES(name, "an aggregate's name", SILL_NAME_SIZE_MAX, error);
}

/* The most that a function may write from `offset` without passing the limit on values. */
static size_t room_from(const sill_buffer *buffer, size_t offset)
{
    return size_min(buffer->capacity - offset, SILL_VALUE_SIZE_MAX);
}

/* Acts on an answer that is more than the room: a refusal, or the size that is needed. */
static sill_status make_room(sill_buffer *buffer, size_t offset, size_t answer, const char *reading,
                             sill_error *error)
{
    if (answer == SILL_COMBINE_FAILED) {
        return error_set(error, SILL_INVALID, "the aggregate cannot read %s", reading);
    }
    TRY(CHECK_BYTES(((sill_bytes){buffer, answer}), "an accumulator or result", SILL_VALUE_SIZE_MAX,
                    error));
    return sill_buffer_reserve(buffer, offset + answer, error);
}

static sill_status create(const sill_aggregate *aggregate, sill_buffer *to, size_t *size,
                          sill_error *error)
{
    for (;;) {
        const size_t room = room_from(to, to->size);
        *size = aggregate->create(aggregate->context, end_of(to), room);
        if (*size <= room) {
            return SILL_OK;
        }
        TRY(make_room(to, to->size, *size, "its context", error));
    }
}

sill_status accumulator_create(const sill_aggregate *aggregate, sill_buffer *accumulator,
                               sill_error *error)
{
    size_t size = 0;
    accumulator->size = 0;
    TRY(reserve_more(accumulator, 1, error));
    if (aggregate->create != NULL) {
        TRY(create(aggregate, accumulator, &size, error));
    }
    accumulator->size = size;
    return SILL_OK;
}

sill_status accumulator_append(const sill_aggregate *aggregate, const sill_event *event,
                               sill_buffer *to, sill_error *error)
{
    size_t empty_size = 0;
    TRY(reserve_more(to, 1, error));
    if (aggregate->create != NULL) {
        TRY(create(aggregate, to, &empty_size, error));
    }
    for (;;) {
        const size_t room = room_from(to, to->size);
        const size_t size = aggregate->add(aggregate->context, end_of(to), empty_size, room,
                                           event->input, event->time);
        if (size <= room) {
            to->size += size;
            return SILL_OK;
        }
        if (size == SILL_COMBINE_FAILED) {
            TRY(measures_check_limits(aggregate, event->input, error));
        }
        TRY(make_room(to, to->size, size, "an event's input", error));
    }
}

sill_status accumulator_merge(const sill_aggregate *aggregate, sill_buffer *accumulator,
                              sill_bytes later, sill_error *error)
{
    for (;;) {
        const size_t room = room_from(accumulator, 0);
        const size_t size =
            aggregate->merge(aggregate->context, accumulator->data, accumulator->size, room, later);
        if (size <= room) {
            accumulator->size = size;
            return SILL_OK;
        }
        TRY(make_room(accumulator, 0, size, "a stored accumulator", error));
    }
}

sill_status accumulator_fold(const sill_aggregate *aggregate, sill_table *table,
                             const sill_scan *scan, sill_buffer *bookmark, sill_page *rows,
                             sill_buffer *accumulator, sill_error *error)
{
    bool first = true;
    bookmark->size = 0;
    do {
        TRY(sill_table_scan(table, scan, bookmark, rows, error));
        for (size_t i = 0; i < rows->count; i++, first = false) {
            const sill_bytes row = rows->rows[i].value;
            TRY(first ? assign_bytes(accumulator, row, error)
                      : accumulator_merge(aggregate, accumulator, row, error));
        }
    } while (rows->more);
    bookmark->size = 0;
    return first ? accumulator_create(aggregate, accumulator, error) : SILL_OK;
}

sill_status accumulator_extract(const sill_aggregate *aggregate, sill_bytes accumulator,
                                sill_buffer *to, sill_error *error)
{
    if (aggregate->extract == NULL) {
        return append_bytes(to, accumulator, error);
    }
    TRY(reserve_more(to, 1, error));
    for (;;) {
        const size_t room = room_from(to, to->size);
        const size_t size = aggregate->extract(aggregate->context, accumulator, end_of(to), room);
        if (size <= room) {
            to->size += size;
            return SILL_OK;
        }
        TRY(make_room(to, to->size, size, "a stored accumulator", error));
    }
}
