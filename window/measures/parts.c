#include "window/measures/parts.h"

enum {
    FRAME_HEADER_SIZE = 4
};

static int size_class(const struct part_type *type)
{
    return type == &list_part ? 3 : type == &distinct_part ? 2 : type == &top_part ? 1 : 0;
}

void parts_include(struct parts *parts, struct part part)
{
    size_t index = parts->count++;
    for (; index > 0 && size_class(parts->at[index - 1].type) < size_class(part.type); index--) {
        parts->at[index] = parts->at[index - 1];
    }
    parts->at[index] = part;
}

static bool starts_frame(const struct parts *parts, size_t index)
{
    return index == 0 || parts->at[index].type != &list_part;
}

/* Reads an accumulator frame by frame. That of no events has every frame, empty. */
struct frames {
    struct reader reader;
    bool all_empty;
};

static struct frames frames_of(sill_bytes accumulator)
{
    return (struct frames){reader_of(accumulator), accumulator.size == 0};
}

static sill_bytes next_frame(struct frames *frames)
{
    struct reader *reader = &frames->reader;
    return frames->all_empty ? (sill_bytes){"", 0}
                             : read_bytes(reader, read_fixed(reader, FRAME_HEADER_SIZE));
}

static sill_bytes row_after(const struct frames *frames)
{
    return (sill_bytes){frames->reader.at, frames->reader.left};
}

/* Checks both accumulators, so that a merge which begins cannot fail. */
static size_t room_to_merge(const struct parts *parts, sill_bytes earlier, sill_bytes later)
{
    struct frames a = frames_of(earlier);
    struct frames b = frames_of(later);
    size_t room = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (starts_frame(parts, i)) {
            const struct part_type *type = parts->at[i].type;
            const sill_bytes held = next_frame(&a);
            const sill_bytes added = next_frame(&b);
            const size_t part_room = type->room(held.size, added.size);
            if (!type->is_sound(held) || !type->is_sound(added) || part_room > UINT32_MAX) {
                return SILL_COMBINE_FAILED;
            }
            room += FRAME_HEADER_SIZE + part_room;
        }
    }
    const size_t row_size = cells_merged_size(&parts->cells, row_after(&a), row_after(&b));
    return a.reader.failed || b.reader.failed || row_size == SILL_COMBINE_FAILED
               ? SILL_COMBINE_FAILED
               : room + row_size;
}

/* Moves the bytes from `from` to `*end`, and `*end` with them. */
static void move_rest(uint8_t *to, const uint8_t *from, uint8_t **end)
{
    if (to != from) {
        memmove(to, from, (size_t)(*end - from));
        *end += to - from;
    }
}

/* Merges `later` into the frame at `frame`, and returns the end of it. */
static uint8_t *merge_frame(const struct part *part, uint8_t *frame, uint8_t **end,
                            sill_bytes later)
{
    uint8_t *at = frame + FRAME_HEADER_SIZE;
    const size_t size = load_le32(frame);
    if (later.size == 0) {
        return at + size;
    }
    const size_t room = part->type->room(size, later.size);
    move_rest(at + room, at + size, end);
    uint8_t *merged_end =
        size == 0 ? bytes_copy(at, later) : at + part->type->merge(part, at, size, later);
    move_rest(merged_end, at + room, end);
    store_le32(frame, (uint32_t)(merged_end - at));
    return merged_end;
}

size_t parts_merge(const struct parts *parts, uint8_t *accumulator, size_t size, size_t capacity,
                   sill_bytes later)
{
    const size_t room = room_to_merge(parts, (sill_bytes){accumulator, size}, later);
    if (room == SILL_COMBINE_FAILED || later.size == 0) {
        return room == SILL_COMBINE_FAILED ? room : size;
    }
    if (room > capacity) {
        return room;
    }
    if (size == 0) {
        bytes_copy(accumulator, later);
        return later.size;
    }
    struct frames added = frames_of(later);
    uint8_t *at = accumulator;
    uint8_t *end = accumulator + size;
    for (size_t i = 0; i < parts->count; i++) {
        if (starts_frame(parts, i)) {
            at = merge_frame(&parts->at[i], at, &end, next_frame(&added));
        }
    }
    const size_t framed = (size_t)(at - accumulator);
    return framed +
           cells_merge(&parts->cells, at, (size_t)(end - at), capacity - framed, row_after(&added));
}

/* The most that the accumulator of this one event can take. */
static size_t room_for_one(const struct parts *parts, sill_bytes input)
{
    size_t room = parts->cells.count * TOTAL_OF_ONE_SIZE_MAX;
    for (size_t i = 0; i < parts->count; i++) {
        sill_value value;
        if (!datum_of_column(input, parts->at[i].measure.column, &value)) {
            return SILL_COMBINE_FAILED;
        }
        room += FRAME_HEADER_SIZE + PART_OF_ONE_OVERHEAD_MAX + datum_bytes(value).size;
    }
    return room <= UINT32_MAX ? room : SILL_COMBINE_FAILED;
}

static size_t write_one(const struct parts *parts, uint8_t *to, size_t room, sill_bytes input,
                        int64_t time)
{
    uint8_t *frame = to;
    uint8_t *end = to;
    for (size_t i = 0; i < parts->count; i++) {
        const struct part *part = &parts->at[i];
        if (starts_frame(parts, i)) {
            frame = end;
            end += FRAME_HEADER_SIZE;
        }
        struct timed_datum event = {.time = time};
        datum_of_column(input, part->measure.column, &event.value);
        if (event.value.type != SILL_VALUE_MISSING) {
            end = part->type->write(part, end, event);
        }
        store_le32(frame, (uint32_t)(end - frame - FRAME_HEADER_SIZE));
    }
    const size_t framed = (size_t)(end - to);
    const size_t row_size = cells_add(&parts->cells, end, 0, room - framed, input);
    return row_size == SILL_COMBINE_FAILED ? row_size : framed + row_size;
}

size_t parts_add(const struct parts *parts, uint8_t *accumulator, size_t size, size_t capacity,
                 sill_bytes input, int64_t time)
{
    const size_t room = room_for_one(parts, input);
    if (room == SILL_COMBINE_FAILED) {
        return room;
    }
    /* A value may be too large for the stack, so the event's own accumulator is made in the
     * caller's memory, past all that merging it can reach. */
    const size_t reach = size == 0 ? 0 : size + room + parts->cells.count * TOTAL_SIZE_MAX;
    if (reach + room > capacity) {
        return reach + room;
    }
    const size_t one_size = write_one(parts, accumulator + reach, room, input, time);
    if (size == 0 || one_size == SILL_COMBINE_FAILED) {
        return one_size;
    }
    return parts_merge(parts, accumulator, size, reach,
                       (sill_bytes){accumulator + reach, one_size});
}

bool parts_extract(const struct parts *parts, sill_bytes accumulator, struct result_writer *writer,
                   sill_bytes *row)
{
    struct frames frames = frames_of(accumulator);
    sill_bytes frame = {NULL, 0};
    for (size_t i = 0; i < parts->count; i++) {
        const struct part *part = &parts->at[i];
        frame = starts_frame(parts, i) ? next_frame(&frames) : frame;
        sill_result result = result_missing();
        if (!part->type->is_sound(frame) ||
            (frame.size > 0 && !part->type->extract(part, frame, writer, &result))) {
            return false;
        }
        if (writer->base != NULL) {
            memcpy(writer->base + part->position * sizeof result, &result, sizeof result);
        }
    }
    *row = row_after(&frames);
    return !frames.reader.failed;
}
