#include "errors.h"

static PyObject *raise_exception(int status, int system_errno, const char *message)
{
    PyObject *errors = PyImport_ImportModule("sillstore._errors");
    if (errors == NULL) {
        return NULL;
    }
    PyObject *exception =
        PyObject_CallMethod(errors, "from_status", "iiy", status, system_errno, message);
    Py_DECREF(errors);
    if (exception != NULL) {
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
        Py_DECREF(exception);
    }
    return NULL;
}

PyObject *raise_status(int status, const char *message)
{
    return raise_exception(status, 0, message);
}

PyObject *raise_error(const sill_error *error)
{
    return raise_exception(error->status, error->system_errno, error->message);
}
