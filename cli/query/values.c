#include "values.h"

#include <endian.h>

#include "number.h"

enum {
    TEXT_SIZE_MAX = 1 << 20
};

const char *value_read_text(const struct value_column *column, struct slice field, uint64_t row,
                            struct text *bytes, sill_value *value)
{
    if (field.size == 0 || (column->holds_numbers && number_is_missing(slice_trim(field)))) {
        *value = (sill_value){.type = SILL_VALUE_MISSING};
        return NULL;
    }
    if (field.size > TEXT_SIZE_MAX) {
        return "is longer than a value's limit of 1 MiB";
    }
    const size_t start = bytes->size;
    if (column->form == FORM_NUMBERED_TEXT) {
        const uint64_t sortable_row = htobe64(row);
        text_add(bytes, (struct slice){(const char *)&sortable_row, sizeof sortable_row});
    }
    text_add(bytes, field);
    *value = (sill_value){.type = SILL_VALUE_BYTES, .size = (uint32_t)(bytes->size - start)};
    return NULL;
}

struct slice value_text(const struct value_column *column, struct slice bytes)
{
    const size_t number_size = column->form == FORM_NUMBERED_TEXT ? sizeof(uint64_t) : 0;
    return (struct slice){bytes.data + number_size, bytes.size - number_size};
}
