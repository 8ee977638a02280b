/* Timers, in event time and without windows. A timer is (key, id, time). */
#include "call.h"

static PyObject *timers_open(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *name;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&s", as_store, &handle, &name) ||
        !call_enter_opening(&call, handle, HANDLE_TIMERS, Py_None)) {
        return NULL;
    }
    return call_finish_opening(
        &call, sill_timers_open(handle->store, name, NULL, &call.child->timers, &call.error));
}

static PyObject *time_or_none(sill_status status, int64_t time)
{
    return status == SILL_OK ? PyLong_FromLongLong(time) : Py_NewRef(Py_None);
}

static PyObject *apply(sill_timer_op_kind kind, PyObject *arguments)
{
    struct handle *handle;
    sill_timer_op op = {.kind = (uint16_t)kind};
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&O&O&|L", as_timers, &handle, as_bytes, &op.timer.key,
                          as_bytes, &op.timer.id, &op.timer.time) ||
        !call_enter(&call, handle, CALL_BRIEF) ||
        !call_leave(&call, sill_timers_apply(handle->timers, &op, 1, &call.error))) {
        return NULL;
    }
    return kind == SILL_TIMER_GET ? time_or_none(op.status, op.timer.time) : Py_NewRef(Py_None);
}

static PyObject *timers_set(PyObject *module UNUSED, PyObject *arguments)
{
    return apply(SILL_TIMER_SET, arguments);
}

static PyObject *timers_get(PyObject *module UNUSED, PyObject *arguments)
{
    return apply(SILL_TIMER_GET, arguments);
}

static PyObject *timers_delete(PyObject *module UNUSED, PyObject *arguments)
{
    return apply(SILL_TIMER_DELETE, arguments);
}

/* One at a time, since handling it may set or delete the next. */
static PyObject *timers_fire(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t now;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_timers, &handle, &now) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    sill_timer_page page = {0};
    PyObject *fired = NULL;
    if (call_leave(&call, sill_timers_fire(handle->timers, SILL_CLOCK_EVENT, now, 1, &page,
                                           &call.error))) {
        const sill_timer *timer = page.timers;
        fired = page.count == 0 ? Py_NewRef(Py_None)
                                : Py_BuildValue("NNL", bytes_object(timer->key),
                                                bytes_object(timer->id), timer->time);
    }
    sill_timer_page_free(&page);
    return fired;
}

static PyObject *timers_next(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&", as_timers, &handle) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    int64_t time = 0;
    const sill_status status =
        sill_timers_next(handle->timers, SILL_CLOCK_EVENT, &time, &call.error);
    return call_leave(&call, status) ? time_or_none(status, time) : NULL;
}

PyMethodDef timer_calls[] = {
    CALL(timers_open),
    CALL(timers_set),
    CALL(timers_get),
    CALL(timers_delete),
    CALL(timers_fire),
    CALL(timers_next),
    {0},
};
