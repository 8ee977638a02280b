#include "codecs.h"

#include <math.h>

#include "errors.h"

static bool read_real_key(PyObject *object, sill_value *value)
{
    if (!read_real(object, value)) {
        return false;
    }
    if (isnan(value->real)) {
        raise_status(SILL_INVALID, "NaN cannot be a key, since it equals nothing");
        return false;
    }
    value->real = value->real == 0 ? 0.0 : value->real;
    return true;
}

static PyObject *encode_with(value_reader read, PyObject *object)
{
    sill_value value;
    uint8_t number[NUMBER_SIZE];
    return read(object, &value) ? bytes_object(stored_form(value, number)) : NULL;
}

static PyObject *encode_int(PyObject *module UNUSED, PyObject *object)
{
    return encode_with(read_integer, object);
}

static PyObject *encode_float(PyObject *module UNUSED, PyObject *object)
{
    return encode_with(read_real, object);
}

static PyObject *encode_float_key(PyObject *module UNUSED, PyObject *object)
{
    return encode_with(read_real_key, object);
}

/* Not by read_text(), which would leave a copy in a long value for as long as that lives. */
static PyObject *encode_str(PyObject *module UNUSED, PyObject *object)
{
    return PyUnicode_Check(object) || refuse_type("str", object) ? PyUnicode_AsUTF8String(object)
                                                                 : NULL;
}

/* Not any buffer: NumPy's numbers and strings are buffers too, and would pass for bytes. */
static PyObject *encode_bytes(PyObject *module UNUSED, PyObject *object)
{
    const bool fits =
        PyBytes_Check(object) || PyByteArray_Check(object) || PyMemoryView_Check(object);
    return fits || refuse_type("bytes", object) ? PyBytes_FromObject(object) : NULL;
}

bool read_encoded(PyObject *encode, PyObject *object, sill_value *value, PyObject **made)
{
    *made = NULL;
    const PyCFunction function =
        PyCFunction_CheckExact(encode) ? PyCFunction_GetFunction(encode) : NULL;
    if (function == encode_int) {
        return read_integer(object, value);
    }
    if (function == encode_str) {
        return read_text(object, value);
    }
    *made = PyObject_CallFunctionObjArgs(encode, object, NULL);
    return *made != NULL && read_stored(*made, value);
}

static bool load_integer(PyObject *object, int64_t *integer)
{
    sill_bytes bytes;
    if (!as_bytes(object, &bytes)) {
        return false;
    }
    if (bytes.size != NUMBER_SIZE) {
        raise_status(SILL_INVALID, "what is stored is no number; open it with the types it had");
        return false;
    }
    *integer = stored_integer(bytes.data);
    return true;
}

static PyObject *decode_int(PyObject *module UNUSED, PyObject *object)
{
    int64_t integer;
    return load_integer(object, &integer) ? PyLong_FromLongLong(integer) : NULL;
}

static PyObject *decode_float(PyObject *module UNUSED, PyObject *object)
{
    sill_value value;
    if (!load_integer(object, &value.integer)) {
        return NULL;
    }
    value.integer ^= value.integer < 0 ? INT64_MAX : 0;
    return PyFloat_FromDouble(value.real);
}

PyMethodDef codec_calls[] = {
    {"encode_bytes", encode_bytes, METH_O, NULL},
    {"encode_str", encode_str, METH_O, NULL},
    {"encode_int", encode_int, METH_O, NULL},
    {"encode_float", encode_float, METH_O, NULL},
    {"encode_float_key", encode_float_key, METH_O, NULL},
    {"decode_int", decode_int, METH_O, NULL},
    {"decode_float", decode_float, METH_O, NULL},
    {0},
};
