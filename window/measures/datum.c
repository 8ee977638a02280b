#include "window/measures/datum.h"

sill_value datum_canonical(sill_value value)
{
    if (value.type == SILL_VALUE_REAL && value.real >= -0x1p63 && value.real < 0x1p63 &&
        value.real == (double)(int64_t)value.real) {
        return (sill_value){.type = SILL_VALUE_INTEGER, .integer = (int64_t)value.real};
    }
    return value;
}

int datum_compare(sill_value a, sill_value b)
{
    int order = 0;
    if (a.type != SILL_VALUE_BYTES && b.type != SILL_VALUE_BYTES) {
        order = value_compare(a, b);
    } else if (a.type == b.type) {
        order = bytes_compare(datum_bytes(a), datum_bytes(b));
    }
    return order != 0 ? order : COMPARE(a.type, b.type);
}

size_t datum_size(sill_value value)
{
    if (value.type == SILL_VALUE_INTEGER) {
        return 1 + varint_size(zigzag_encode(value.integer));
    }
    return 1 + (value.type == SILL_VALUE_REAL ? 8 : varint_size(value.size) + value.size);
}

uint8_t *datum_write(uint8_t *to, sill_value value)
{
    *to++ = (uint8_t)value.type;
    if (value.type == SILL_VALUE_INTEGER) {
        return varint_write(to, zigzag_encode(value.integer));
    }
    return value.type == SILL_VALUE_REAL ? bytes_copy(to, (sill_bytes){&value.real, 8})
                                         : sized_write(to, datum_bytes(value));
}

sill_result result_of_datum(struct result_writer *writer, sill_value value)
{
    if (value.type != SILL_VALUE_BYTES) {
        return result_of_value(value);
    }
    const sill_result result = {.type = value.type, .size = value.size, .offset = writer->size};
    if (writer->base != NULL) {
        bytes_copy(writer->base + writer->size, datum_bytes(value));
    }
    writer->size += value.size;
    return result;
}

void *result_array(struct result_writer *writer, sill_result *result, sill_value_type type,
                   size_t count, size_t item_size)
{
    const size_t start = size_round_up(writer->size, _Alignof(sill_result));
    const size_t padding = start - writer->size;
    *result = (sill_result){.type = type, .size = (uint32_t)count, .offset = start};
    writer->size = start + count * item_size;
    if (writer->base == NULL) {
        return NULL;
    }
    memset(writer->base + start - padding, 0, padding);
    return writer->base + start;
}
