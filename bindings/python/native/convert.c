#include "convert.h"

#include <endian.h>

#include "errors.h"

#define SIGN_BIT ((uint64_t)1 << 63)

int as_uint64(PyObject *object, void *uint64)
{
    PyObject *number = PyNumber_Index(object);
    if (number == NULL) {
        return false;
    }
    *(uint64_t *)uint64 = PyLong_AsUnsignedLongLong(number);
    Py_DECREF(number);
    return PyErr_Occurred() == NULL;
}

int as_uint32(PyObject *object, void *uint32)
{
    uint64_t wide;
    if (!as_uint64(object, &wide)) {
        return false;
    }
    if (wide > UINT32_MAX) {
        PyErr_Format(PyExc_OverflowError, "%R does not fit in 32 bits", object);
        return false;
    }
    *(uint32_t *)uint32 = (uint32_t)wide;
    return true;
}

int as_bytes(PyObject *object, void *bytes)
{
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(object, &data, &size) != 0) {
        return false;
    }
    *(sill_bytes *)bytes = (sill_bytes){data, (size_t)size};
    return true;
}

bool bookmark_read(PyObject *object, sill_buffer *bookmark)
{
    sill_bytes bytes = {0};
    if (object != Py_None && !as_bytes(object, &bytes)) {
        return false;
    }
    if (bytes.size == 0) {
        return true;
    }
    if (sill_buffer_reserve(bookmark, bytes.size, NULL) != SILL_OK) {
        PyErr_NoMemory();
        return false;
    }
    memcpy(bookmark->data, bytes.data, bytes.size);
    bookmark->size = bytes.size;
    return true;
}

static bool hold_bytes(sill_bytes bytes, sill_value *value)
{
    if (bytes.size > SILL_VALUE_SIZE_MAX) {
        raise_status(SILL_LIMIT, "a value is larger than 256 MiB");
        return false;
    }
    *value = (sill_value){SILL_VALUE_BYTES, (uint32_t)bytes.size, .data = bytes.data};
    return true;
}

bool read_stored(PyObject *object, sill_value *value)
{
    sill_bytes bytes;
    return as_bytes(object, &bytes) && hold_bytes(bytes, value);
}

static bool read_integer(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_INTEGER, .integer = PyLong_AsLongLong(object)};
    return value->integer != -1 || PyErr_Occurred() == NULL;
}

static bool read_real(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_REAL, .real = PyFloat_AsDouble(object)};
    return value->real != -1.0 || PyErr_Occurred() == NULL;
}

bool read_measured(PyObject *object, sill_value *value)
{
    if (object == Py_None) {
        *value = (sill_value){.type = SILL_VALUE_MISSING};
        return true;
    }
    if (PyIndex_Check(object)) {
        return read_integer(object, value);
    }
    if (!PyUnicode_Check(object)) {
        return read_real(object, value);
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(object, &size);
    return text != NULL && hold_bytes((sill_bytes){text, (size_t)size}, value);
}

bool read_opaque(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_MISSING, .data = object};
    return true;
}

sill_bytes stored_form(sill_value value, uint8_t number[NUMBER_SIZE])
{
    if (value.type == SILL_VALUE_BYTES) {
        return (sill_bytes){value.data, value.size};
    }
    const bool falls = value.type == SILL_VALUE_REAL && value.integer < 0;
    const uint64_t bits = htobe64((uint64_t)value.integer ^ (falls ? UINT64_MAX : SIGN_BIT));
    memcpy(number, &bits, NUMBER_SIZE);
    return (sill_bytes){number, NUMBER_SIZE};
}

PyObject *bytes_object(sill_bytes bytes)
{
    return PyBytes_FromStringAndSize(bytes.data, (Py_ssize_t)bytes.size);
}

PyObject *buffer_object(const sill_buffer *buffer)
{
    return bytes_object((sill_bytes){buffer->data, buffer->size});
}

PyObject *list_of(size_t count, item_maker make, const void *context)
{
    /* Grown rather than filled in: the collector can show any code a list that has holes. */
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < count; i++) {
        PyObject *item = make(context, i);
        if (item == NULL || PyList_Append(list, item) != 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    return list;
}

PyObject *page_object(size_t count, item_maker make, const void *context,
                      const sill_buffer *bookmark)
{
    PyObject *items = list_of(count, make, context);
    if (items == NULL) {
        return NULL;
    }
    return Py_BuildValue("NN", items,
                         bookmark != NULL ? buffer_object(bookmark) : Py_NewRef(Py_None));
}

static PyObject *encode_number(PyObject *object, value_reader read)
{
    sill_value value;
    uint8_t number[NUMBER_SIZE];
    return read(object, &value) ? bytes_object(stored_form(value, number)) : NULL;
}

static PyObject *encode_int(PyObject *module UNUSED, PyObject *object)
{
    return encode_number(object, read_integer);
}

static PyObject *encode_float(PyObject *module UNUSED, PyObject *object)
{
    return encode_number(object, read_real);
}

static bool load_bits(PyObject *object, uint64_t *bits)
{
    sill_bytes bytes;
    if (!as_bytes(object, &bytes)) {
        return false;
    }
    if (bytes.size != NUMBER_SIZE) {
        raise_status(SILL_INVALID, "what is stored is no number; open it with the types it had");
        return false;
    }
    memcpy(bits, bytes.data, NUMBER_SIZE);
    *bits = be64toh(*bits);
    return true;
}

static PyObject *decode_int(PyObject *module UNUSED, PyObject *object)
{
    uint64_t bits;
    return load_bits(object, &bits) ? PyLong_FromLongLong((int64_t)(bits ^ SIGN_BIT)) : NULL;
}

static PyObject *decode_float(PyObject *module UNUSED, PyObject *object)
{
    uint64_t bits;
    if (!load_bits(object, &bits)) {
        return NULL;
    }
    const sill_value value = {.integer = (int64_t)(bits >= SIGN_BIT ? bits ^ SIGN_BIT : ~bits)};
    return PyFloat_FromDouble(value.real);
}

PyMethodDef convert_calls[] = {
    {"encode_int", encode_int, METH_O, NULL},
    {"encode_float", encode_float, METH_O, NULL},
    {"decode_int", decode_int, METH_O, NULL},
    {"decode_float", decode_float, METH_O, NULL},
    {0},
};
