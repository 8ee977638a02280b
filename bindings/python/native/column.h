/* One column of a batch, which can be read without the GIL: a buffer of int64 or of doubles, read
 * where it lies, or a tuple, whose items are all converted before any is used. */
#ifndef SILLSTORE_COLUMN_H
#define SILLSTORE_COLUMN_H

#include "codecs.h"

struct column {
    size_t count;
    Py_buffer buffer;
    sill_value_type buffer_type;
    sill_value *values; /* They borrow from the tuple, which the caller keeps alive. */
};

/* Start from all zeros, and close it whether or not it opened. */
bool column_open(struct column *column, PyObject *object, value_reader read);
void column_close(struct column *column);

/* Raises unless the two are equally long. */
bool columns_match(const struct column *one, const struct column *other);

static inline sill_value column_at(const struct column *column, size_t index)
{
    if (column->values != NULL) {
        return column->values[index];
    }
    sill_value value = {.type = column->buffer_type};
    const char *item = column->buffer.buf;
    memcpy(&value.integer, item + (Py_ssize_t)index * column->buffer.strides[0], NUMBER_SIZE);
    return value;
}

#endif
