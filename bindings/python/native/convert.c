#include "convert.h"

#include "errors.h"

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

bool refuse_type(const char *expected, PyObject *object)
{
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name != NULL) {
        PyErr_Format(PyExc_TypeError, "expected %s, not %U; the types are chosen on opening",
                     expected, name);
        Py_DECREF(name);
    }
    return false;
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

bool read_integer(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_INTEGER, .integer = PyLong_AsLongLong(object)};
    return value->integer != -1 || PyErr_Occurred() == NULL;
}

bool read_real(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_REAL, .real = PyFloat_AsDouble(object)};
    return value->real != -1.0 || PyErr_Occurred() == NULL;
}

bool read_text(PyObject *object, sill_value *value)
{
    if (!PyUnicode_Check(object)) {
        return refuse_type("str", object);
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(object, &size);
    return text != NULL && hold_bytes((sill_bytes){text, (size_t)size}, value);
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
    return PyUnicode_Check(object) ? read_text(object, value) : read_real(object, value);
}

bool read_opaque(PyObject *object, sill_value *value)
{
    *value = (sill_value){SILL_VALUE_MISSING, .data = object};
    return true;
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
