/* Single Python objects to C and back. Whatever fails has set an exception. */
#ifndef SILLSTORE_CONVERT_H
#define SILLSTORE_CONVERT_H

#include "native.h"

/* For "O&" in PyArg_ParseTuple. What they give is borrowed from the object. */
int as_uint32(PyObject *object, void *uint32);
int as_uint64(PyObject *object, void *uint64);
int as_bytes(PyObject *object, void *bytes); /* To sill_bytes. */

/* Bytes or None, copied to a sill_buffer for the caller to free. */
bool bookmark_read(PyObject *object, sill_buffer *bookmark);

/* Readers of one sill_value, which borrows from the object. */
typedef bool (*value_reader)(PyObject *object, sill_value *value);
bool read_integer(PyObject *object, sill_value *value);
bool read_real(PyObject *object, sill_value *value);
bool read_text(PyObject *object, sill_value *value);
bool read_stored(PyObject *object, sill_value *value);   /* Bytes, to be stored as they are. */
bool read_measured(PyObject *object, sill_value *value); /* None, a number or a str. */
bool read_opaque(PyObject *object, sill_value *value);   /* Anything: `data` is the object. */

/* Raises TypeError, and returns false. */
bool refuse_type(const char *expected, PyObject *object);

PyObject *bytes_object(sill_bytes bytes);
PyObject *buffer_object(const sill_buffer *buffer);

/* A list of `count` objects, each made by `make` from its index. */
typedef PyObject *(*item_maker)(const void *context, size_t index);
PyObject *list_of(size_t count, item_maker make, const void *context);
/* A pair of such a list and the bytes of `bookmark`, or None if that is NULL. */
PyObject *page_object(size_t count, item_maker make, const void *context,
                      const sill_buffer *bookmark);

#endif
