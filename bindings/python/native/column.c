#include "column.h"

#include "errors.h"

static bool open_tuple(struct column *column, PyObject *tuple, value_reader read)
{
    column->count = (size_t)PyTuple_Size(tuple);
    column->values = PyMem_Calloc(column->count + 1, sizeof *column->values);
    if (column->values == NULL) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t i = 0; i < column->count; i++) {
        if (!read(PyTuple_GetItem(tuple, (Py_ssize_t)i), &column->values[i])) {
            return false;
        }
    }
    return true;
}

bool column_open(struct column *column, PyObject *object, value_reader read)
{
    if (PyTuple_Check(object)) {
        return open_tuple(column, object, read);
    }
    Py_buffer *buffer = &column->buffer;
    if (PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO) != 0) {
        return false;
    }
    if (buffer->ndim != 1 || buffer->itemsize != NUMBER_SIZE || read == read_opaque) {
        PyErr_SetString(PyExc_TypeError, "this buffer cannot be a column");
        return false;
    }
    column->count = (size_t)buffer->shape[0];
    column->buffer_type = strchr(buffer->format, 'd') ? SILL_VALUE_REAL : SILL_VALUE_INTEGER;
    return true;
}

void column_close(struct column *column)
{
    PyMem_Free(column->values);
    PyBuffer_Release(&column->buffer);
}

bool columns_match(const struct column *one, const struct column *other)
{
    if (one->count != other->count) {
        char message[96];
        (void)snprintf(message, sizeof message, "the columns differ in length: %zu and %zu",
                       one->count, other->count);
        raise_status(SILL_INVALID, message);
    }
    return one->count == other->count;
}
