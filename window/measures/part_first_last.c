/* First and last: the part is the one timed datum that is least, or greatest. */
#include "window/measures/part.h"

static uint8_t *write_one(const struct part *part, uint8_t *to, struct timed_datum event)
{
    (void)part;
    return timed_write(to, event);
}

ALWAYS_INLINE bool read_whole(sill_bytes bytes, struct timed_datum *timed)
{
    struct reader reader = reader_of(bytes);
    *timed = timed_read(&reader);
    return !reader.failed && reader.left == 0;
}

static bool is_sound(sill_bytes bytes)
{
    struct timed_datum timed;
    return bytes.size == 0 || read_whole(bytes, &timed);
}

static size_t merge(const struct part *part, uint8_t *at, size_t size, sill_bytes later)
{
    struct timed_datum held;
    struct timed_datum candidate;
    read_whole((sill_bytes){at, size}, &held);
    read_whole(later, &candidate);
    if ((timed_compare(&candidate, &held) < 0) != (part->measure.kind == SILL_MEASURE_FIRST)) {
        return size;
    }
    bytes_copy(at, later);
    return later.size;
}

static bool extract(const struct part *part, sill_bytes bytes, struct result_writer *writer,
                    sill_result *result)
{
    (void)part;
    struct timed_datum timed;
    read_whole(bytes, &timed);
    *result = result_of_datum(writer, timed.value);
    return true;
}

const struct part_type first_or_last_part = {write_one, is_sound, size_max, merge, extract};
