/* Lists: a log of items, each the position of its measure as a byte and then a timed datum. All the
 * lists of an aggregate share one log. A merge only appends, so that it costs the same however long
 * the lists are; checking and sorting wait for the extract. */
#include <stdlib.h>

#include "window/measures/part.h"

/* Items are sorted where their results will be. */
union slot {
    struct timed_datum item;
    sill_result result;
};
_Static_assert(sizeof(union slot) == sizeof(sill_result), "slots must line up with results");

static uint8_t *write_one(const struct part *part, uint8_t *to, struct timed_datum event)
{
    *to = part->position;
    return timed_write(to + 1, event);
}

static bool is_sound(sill_bytes bytes)
{
    (void)bytes;
    return true;
}

static size_t merge(const struct part *part, uint8_t *at, size_t size, sill_bytes later)
{
    (void)part;
    bytes_copy(at + size, later);
    return size + later.size;
}

/* Reads on to the next item of this part's list. Returns false at the end, or at a fault. */
static bool next_item(const struct part *part, struct reader *log, struct timed_datum *item)
{
    while (log->left > 0 && !log->failed) {
        const uint64_t position = read_fixed(log, 1);
        *item = timed_read(log);
        if (position == part->position) {
            return !log->failed;
        }
    }
    return false;
}

static int by_time_and_value(const void *a, const void *b)
{
    return timed_compare(&((const union slot *)a)->item, &((const union slot *)b)->item);
}

static void fill(const struct part *part, sill_bytes bytes, union slot *slots, size_t count,
                 struct result_writer *writer)
{
    struct reader log = reader_of(bytes);
    for (size_t i = 0; i < count; i++) {
        next_item(part, &log, &slots[i].item);
    }
    qsort(slots, count, sizeof *slots, by_time_and_value);
    for (size_t i = 0; i < count; i++) {
        slots[i].result = result_of_datum(writer, slots[i].item.value);
    }
}

static bool extract(const struct part *part, sill_bytes bytes, struct result_writer *writer,
                    sill_result *result)
{
    size_t count = 0;
    size_t bytes_size = 0;
    struct reader log = reader_of(bytes);
    for (struct timed_datum item; next_item(part, &log, &item); count++) {
        bytes_size += datum_bytes(item.value).size;
    }
    if (log.failed || count == 0) {
        return !log.failed;
    }
    union slot *slots = result_array(writer, result, SILL_VALUE_LIST, count, sizeof *slots);
    if (slots != NULL) {
        fill(part, bytes, slots, count, writer);
    } else {
        writer->size += bytes_size;
    }
    return true;
}

const struct part_type list_part = {write_one, is_sound, room_for_both, merge, extract};
