/* A value of any type, bytes included, as the measures that keep values store it.
 *
 *     u8   its sill_value_type, and then
 *          an integer   as a zigzag varint
 *          a real       as its 8 bytes
 *          bytes        after their size as a varint */
#ifndef WINDOW_MEASURES_DATUM_H
#define WINDOW_MEASURES_DATUM_H

#include "window/measures/value.h"

/* Where the bytes and items of results go. Without a `base` it only adds up their size. */
struct result_writer {
    uint8_t *base;
    size_t size;
};

static inline sill_bytes datum_bytes(sill_value value)
{
    return (sill_bytes){value.data, value.type == SILL_VALUE_BYTES ? value.size : 0};
}

/* Returns false if the input has no such column, or no sound value in it. */
ALWAYS_INLINE bool datum_of_column(sill_bytes input, size_t column, sill_value *value)
{
    if (!column_read(input, column, value)) {
        return false;
    }
    return value->type == SILL_VALUE_BYTES ? value->data != NULL || value->size == 0
                                           : value_normalize(value);
}

/* Makes a real that is a whole number an integer, so that equal values are stored alike. */
sill_value datum_canonical(sill_value value);

/* No call below takes or gives a missing value. */

/* A total order: numbers first, and an integer before an equal real. */
int datum_compare(sill_value a, sill_value b);
size_t datum_size(sill_value value);
uint8_t *datum_write(uint8_t *to, sill_value value);

/* Bytes point into what is being read. */
ALWAYS_INLINE sill_value datum_read(struct reader *reader)
{
    sill_value value = {.type = (uint32_t)read_fixed(reader, 1)};
    if (value.type == SILL_VALUE_BYTES) {
        const sill_bytes bytes = read_sized(reader);
        value.data = bytes.data;
        value.size = (uint32_t)bytes.size;
    } else if (value.type == SILL_VALUE_REAL) {
        value.integer = (int64_t)read_fixed(reader, 8);
        reader->failed |= isnan(value.real) != 0;
    } else {
        reader->failed |= value.type != SILL_VALUE_INTEGER;
        value.type = SILL_VALUE_INTEGER;
        value.integer = zigzag_decode(read_varint(reader));
    }
    return value;
}

sill_result result_of_datum(struct result_writer *writer, sill_value value);
/* Makes `result` an array of this type, and gives its room: NULL if the writer only measures. */
void *result_array(struct result_writer *writer, sill_result *result, sill_value_type type,
                   size_t count, size_t item_size);

/* A value with the time of its event, stored as a zigzag varint and then the datum. */
struct timed_datum {
    int64_t time;
    sill_value value;
};

static inline int timed_compare(const struct timed_datum *a, const struct timed_datum *b)
{
    return a->time != b->time ? COMPARE(a->time, b->time) : datum_compare(a->value, b->value);
}

static inline uint8_t *timed_write(uint8_t *to, struct timed_datum timed)
{
    return datum_write(varint_write(to, zigzag_encode(timed.time)), timed.value);
}

ALWAYS_INLINE struct timed_datum timed_read(struct reader *reader)
{
    const int64_t time = zigzag_decode(read_varint(reader));
    return (struct timed_datum){time, datum_read(reader)};
}

#endif
