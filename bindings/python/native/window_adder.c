#include "window_adder.h"

#include "call.h"
#include "codecs.h"

/* Places in the tuple that an adder is bound to: the arguments of windows_adder(). */
enum part {
    WINDOWS,
    MAKE_ROOM,
    ENCODE_KEY,
    TICKS
};

static bool read_time(PyObject *ticks, PyObject *object, sill_value *time)
{
    if (ticks == Py_None) {
        return read_integer(object, time);
    }
    PyObject *number = PyObject_CallFunctionObjArgs(ticks, object, NULL);
    const bool read = number != NULL && read_integer(number, time);
    Py_XDECREF(number);
    return read;
}

static PyObject *offer(PyObject *parts, struct handle *handle, sill_event *event)
{
    struct call call;
    size_t taken;
    while (call_enter(&call, handle, CALL_BRIEF) &&
           call_leave(&call, sill_windows_add(handle->windows, event, 1, &taken, &call.error))) {
        if (taken > 0) {
            return Py_NewRef(event->outcome != SILL_OUTCOME_LATE ? Py_True : Py_False);
        }
        PyObject *result = PyObject_CallNoArgs(PyTuple_GetItem(parts, MAKE_ROOM));
        if (result == NULL) {
            break;
        }
        Py_DECREF(result);
    }
    return NULL;
}

static PyObject *add(PyObject *parts, PyObject *const *arguments, Py_ssize_t count,
                     PyObject *keywords)
{
    if (count < 2 || keywords != NULL) {
        return PyErr_Format(PyExc_TypeError, "add() takes a key, a time and values, by position");
    }
    struct handle *handle = (struct handle *)PyTuple_GetItem(parts, WINDOWS);
    PyObject *encoded;
    sill_value key;
    sill_value time;
    struct input input;
    PyObject *kept = NULL;
    if (read_encoded(PyTuple_GetItem(parts, ENCODE_KEY), arguments[0], &key, &encoded) &&
        read_time(PyTuple_GetItem(parts, TICKS), arguments[1], &time) &&
        aggregate_read_input(&handle->aggregate, arguments + 2, (size_t)count - 2, &input)) {
        uint8_t number[NUMBER_SIZE];
        sill_event event = {
            .key = stored_form(key, number), .input = input.bytes, .time = time.integer};
        kept = offer(parts, handle, &event);
        Py_XDECREF(input.tuple);
    }
    Py_XDECREF(encoded);
    return kept;
}

PyObject *windows_adder(PyObject *module UNUSED, PyObject *arguments)
{
    static PyMethodDef definition = {"add", (PyCFunction)(void (*)(void))add,
                                     METH_FASTCALL | METH_KEYWORDS, NULL};
    struct handle *handle;
    PyObject *part;
    if (!PyArg_ParseTuple(arguments, "O&OOO", as_windows, &handle, &part, &part, &part)) {
        return NULL;
    }
    return PyCFunction_New(&definition, arguments);
}
