#include "errors.h"

static PyObject *from_status;

bool errors_start(void)
{
    from_status = imported("sillstore._errors", "from_status");
    return from_status != NULL;
}

static PyObject *raise_exception(int status, int system_errno, const char *message)
{
    PyObject *exception = PyObject_CallFunction(from_status, "iiy", status, system_errno, message);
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
