#include "results.h"

#include "convert.h"

struct array {
    sill_bytes whole;
    const void *items;
};

static bool fits_int64(const sill_result *result)
{
    return result->high == (result->integer < 0 ? -1 : 0);
}

static PyObject *integer_object(const sill_result *result)
{
    if (fits_int64(result)) {
        return PyLong_FromLongLong(result->integer);
    }
    const uint64_t halves[] = {(uint64_t)result->integer, (uint64_t)result->high};
    PyObject *natural = PyObject_CallMethod((PyObject *)&PyLong_Type, "from_bytes", "y#s", halves,
                                            (Py_ssize_t)sizeof halves, "little");
    if (natural == NULL || result->high >= 0) {
        return natural;
    }
    PyObject *modulus = PyLong_FromDouble(0x1p128);
    PyObject *negative = modulus != NULL ? PyNumber_Subtract(natural, modulus) : NULL;
    Py_XDECREF(modulus);
    Py_DECREF(natural);
    return negative;
}

static PyObject *scalar_object(sill_bytes whole, const sill_result *result)
{
    switch (result->type) {
    case SILL_VALUE_INTEGER:
        return integer_object(result);
    case SILL_VALUE_REAL:
        return PyFloat_FromDouble(result->real);
    case SILL_VALUE_BYTES:
        return PyUnicode_DecodeUTF8(sill_result_data(whole, result), result->size,
                                    "surrogateescape");
    default:
        return Py_NewRef(Py_None);
    }
}

static PyObject *hitter_at(const void *context, size_t index)
{
    const struct array *array = context;
    const sill_hitter *hitter = (const sill_hitter *)array->items + index;
    return Py_BuildValue("NK", scalar_object(array->whole, &hitter->value), hitter->count);
}

static PyObject *result_at(const void *context, size_t index)
{
    const struct array *array = context;
    const sill_result *result = (const sill_result *)array->items + index;
    if (result->type != SILL_VALUE_LIST && result->type != SILL_VALUE_HITTERS) {
        return scalar_object(array->whole, result);
    }
    const struct array inner = {array->whole, sill_result_data(array->whole, result)};
    return list_of(result->size, result->type == SILL_VALUE_LIST ? result_at : hitter_at, &inner);
}

PyObject *results_first(sill_bytes whole)
{
    return result_at(&(struct array){whole, whole.data}, 0);
}

PyObject *results_tuple(sill_bytes whole, size_t count)
{
    PyObject *list = list_of(count, result_at, &(struct array){whole, whole.data});
    PyObject *tuple = list != NULL ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

sill_value results_first_number(sill_bytes whole)
{
    const sill_result *result = whole.data;
    if (result->type == SILL_VALUE_INTEGER && fits_int64(result)) {
        return (sill_value){SILL_VALUE_INTEGER, .integer = result->integer};
    }
    if (result->type == SILL_VALUE_REAL) {
        return (sill_value){SILL_VALUE_REAL, .real = result->real};
    }
    return (sill_value){.type = SILL_VALUE_MISSING};
}
