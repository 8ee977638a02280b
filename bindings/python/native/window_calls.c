/* The window operator. */
#include "call.h"
#include "panes.h"
#include "window_adder.h"
#include "window_batch.h"

/* From (count, delay, period). */
static int as_trigger(PyObject *object, void *result)
{
    sill_trigger *trigger = result;
    return PyArg_ParseTuple(object, "O&LL", as_uint64, &trigger->count, &trigger->delay,
                            &trigger->period);
}

static PyObject *windows_open(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *name;
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    PyObject *aggregate;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&s(IILLLL)OILLO&O&", as_store, &handle, &name, &options.kind,
                          &options.flags, &options.size, &options.slide, &options.offset,
                          &options.gap, &aggregate, &options.mode, &options.lateness,
                          &options.bucket_span, as_trigger, &options.early, as_trigger,
                          &options.late) ||
        !call_enter_opening(&call, handle, HANDLE_WINDOWS, aggregate)) {
        return NULL;
    }
    options.aggregate = call.child->aggregate.native;
    return call_finish_opening(
        &call, sill_windows_open(handle->store, name, &options, &call.child->windows, &call.error));
}

typedef sill_status (*advancer)(sill_windows *windows, int64_t time, sill_error *error);

static PyObject *advance_by(advancer advance, PyObject *arguments)
{
    struct handle *handle;
    int64_t time;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_windows, &handle, &time) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    return call_finish(&call, advance(handle->windows, time, &call.error));
}

static PyObject *windows_advance(PyObject *module UNUSED, PyObject *arguments)
{
    return advance_by(sill_windows_advance, arguments);
}

static PyObject *windows_advance_clock(PyObject *module UNUSED, PyObject *arguments)
{
    return advance_by(sill_windows_advance_clock, arguments);
}

static PyObject *windows_info(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&", as_windows, &handle) ||
        !call_enter(&call, handle, CALL_BRIEF) ||
        !call_leave(&call, sill_windows_get_info(handle->windows, &info, &call.error))) {
        return NULL;
    }
    return Py_BuildValue("ILL", info.firing, info.watermark, info.next_alarm);
}

/* Hands the next page, if it has panes, straight to `keep`. No signal handler can come between. */
static PyObject *windows_fire(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int int_keys;
    PyObject *keep;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&pO", as_windows, &handle, &int_keys, &keep) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    sill_pane_page page = {0};
    PyObject *result = NULL;
    if (call_leave(&call, sill_windows_fire(handle->windows, 0, &page, &call.error))) {
        result = page.count == 0
                     ? Py_NewRef(Py_None)
                     : PyObject_CallFunction(keep, "(N)",
                                             panes_columns(&page, &handle->aggregate, int_keys));
    }
    sill_pane_page_free(&page);
    return result;
}

PyMethodDef window_calls[] = {
    CALL(windows_open),          CALL(windows_adder), CALL(windows_add_many), CALL(windows_advance),
    CALL(windows_advance_clock), CALL(windows_info),  CALL(windows_fire),     {0},
};
