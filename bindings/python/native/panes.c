#include "panes.h"

#include "codecs.h"

enum field {
    FIELD_KEY,
    FIELD_START,
    FIELD_END,
    FIELD_VALUE,
    FIELD_TIMING,
    FIELD_NUMBER,
    FIELD_RETRACTION,
    FIELD_COUNT
};

struct fired {
    const sill_pane_page *page;
    const struct aggregate *aggregate;
    bool int_keys;
    enum field field;
};

static PyObject *array_type;
static PyObject *timings; /* By sill_timing. */

bool panes_start(void)
{
    array_type = imported("array", "array");
    timings = array_type != NULL ? Py_BuildValue("sss", "on time", "late", "early") : NULL;
    return timings != NULL;
}

static sill_value integer_value(int64_t integer)
{
    return (sill_value){SILL_VALUE_INTEGER, .integer = integer};
}

/* SILL_VALUE_MISSING if the field is no int64 or double. */
static sill_value number_at(const struct fired *fired, size_t index)
{
    const sill_pane *pane = &fired->page->panes[index];
    const sill_value none = {.type = SILL_VALUE_MISSING};
    switch (fired->field) {
    case FIELD_KEY:
        return fired->int_keys && pane->key.size == NUMBER_SIZE
                   ? integer_value(stored_integer(pane->key.data))
                   : none;
    case FIELD_START:
        return integer_value(pane->start);
    case FIELD_END:
        return integer_value(pane->end);
    case FIELD_VALUE:
        return aggregate_number(fired->aggregate, pane->result);
    case FIELD_NUMBER:
        return integer_value((int64_t)pane->index);
    default:
        return none;
    }
}

/* For the fields that number_at() may fail on. */
static PyObject *object_at(const void *context, size_t index)
{
    const struct fired *fired = context;
    const sill_pane *pane = &fired->page->panes[index];
    switch (fired->field) {
    case FIELD_KEY:
        return bytes_object(pane->key);
    case FIELD_VALUE:
        return aggregate_result(fired->aggregate, pane->result);
    case FIELD_TIMING:
        return Py_XNewRef(PyTuple_GetItem(timings, pane->timing));
    default:
        return PyBool_FromLong(pane->flags & SILL_PANE_RETRACTION);
    }
}

/* Whether all have that type. */
static bool pack(const struct fired *fired, uint32_t type, char *numbers)
{
    for (size_t i = 0; i < fired->page->count; i++) {
        const sill_value number = number_at(fired, i);
        if (number.type != type) {
            return false;
        }
        memcpy(numbers + i * NUMBER_SIZE, &number.integer, NUMBER_SIZE);
    }
    return true;
}

/* Whether it is a field that panes seldom differ in, and these do not. */
static bool is_uniform(const struct fired *fired)
{
    const sill_pane *panes = fired->page->panes;
    bool uniform = fired->field == FIELD_TIMING || fired->field == FIELD_RETRACTION;
    for (size_t i = 1; uniform && i < fired->page->count; i++) {
        uniform = panes[i].timing == panes[0].timing && panes[i].flags == panes[0].flags;
    }
    return uniform;
}

static PyObject *objects_of(const struct fired *fired)
{
    if (!is_uniform(fired)) {
        return list_of(fired->page->count, object_at, fired);
    }
    PyObject *first = list_of(1, object_at, fired);
    PyObject *all = first != NULL ? PySequence_Repeat(first, (Py_ssize_t)fired->page->count) : NULL;
    Py_XDECREF(first);
    return all;
}

static PyObject *column_of(const void *context, size_t field)
{
    struct fired fired = *(const struct fired *)context;
    fired.field = (enum field)field;
    const uint32_t type = number_at(&fired, 0).type;
    if (type == SILL_VALUE_MISSING) {
        return objects_of(&fired);
    }
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)fired.page->count * NUMBER_SIZE);
    if (bytes == NULL) {
        return NULL;
    }
    PyObject *column =
        pack(&fired, type, PyBytes_AsString(bytes))
            ? PyObject_CallFunction(array_type, "CO", type == SILL_VALUE_REAL ? 'd' : 'q', bytes)
            : objects_of(&fired);
    Py_DECREF(bytes);
    return column;
}

PyObject *panes_columns(const sill_pane_page *page, const struct aggregate *aggregate,
                        bool int_keys)
{
    const struct fired fired = {.page = page, .aggregate = aggregate, .int_keys = int_keys};
    return list_of(FIELD_COUNT, column_of, &fired);
}
