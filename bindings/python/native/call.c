#include "call.h"

#include "errors.h"
#include "process.h"

static void begin(struct call *call, struct handle *handle, enum call_length length)
{
    handle->calls++;
    process.calling_back += handle->aggregate.spec != NULL;
    call->handle = handle;
    call->child = NULL;
    const bool releases = length == CALL_LONG || process.python_aggregates > 0;
    call->thread = releases ? PyEval_SaveThread() : NULL;
}

bool call_enter(struct call *call, struct handle *handle, enum call_length length)
{
    if (!handle_is_usable(handle)) {
        return false;
    }
    begin(call, handle, length);
    return true;
}

bool call_enter_last(struct call *call, struct handle *handle)
{
    if (!handle_is_usable(handle)) {
        return false;
    }
    handle->closed = true;
    handle->spent = true;
    begin(call, handle, CALL_LONG);
    return true;
}

bool call_leave(struct call *call, sill_status status)
{
    const bool failed = status < 0;
    if (call->thread != NULL) {
        PyEval_RestoreThread(call->thread);
    }
    call->handle->calls--;
    process.calling_back -= call->handle->aggregate.spec != NULL;
    if (call->child != NULL && !failed) {
        handle_adopt(call->handle, call->child);
    }
    handle_end_deferred();
    if (PyErr_Occurred() != NULL) {
        return false;
    }
    if (failed) {
        raise_error(&call->error);
    }
    return !failed;
}

PyObject *call_answer(struct call *call, sill_status status)
{
    if (!call_leave(call, status)) {
        return NULL;
    }
    return status == SILL_EXPIRED ? raise_status(status, "that time has been purged")
                                  : PyBool_FromLong(status == SILL_OK);
}

PyObject *call_finish(struct call *call, sill_status status)
{
    return call_leave(call, status) ? Py_NewRef(Py_None) : NULL;
}

bool call_enter_opening(struct call *call, struct handle *parent, enum handle_kind kind,
                        PyObject *aggregate_spec)
{
    struct handle *child = handle_new(kind, aggregate_spec);
    if (child == NULL || !call_enter(call, parent, CALL_LONG)) {
        Py_XDECREF((PyObject *)child);
        return false;
    }
    call->child = child;
    return true;
}

PyObject *call_finish_opening(struct call *call, sill_status status)
{
    if (!call_leave(call, status)) {
        Py_CLEAR(call->child);
    }
    return (PyObject *)call->child;
}
