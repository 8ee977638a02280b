/* The window operator. */
#include "call.h"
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

/* Takes (handle, key, time, values), without the cost of a tuple and a format. */
static PyObject *windows_add(PyObject *module UNUSED, PyObject *const *arguments, Py_ssize_t count)
{
    if (count != 4) {
        return PyErr_Format(PyExc_TypeError, "windows_add takes 4 arguments");
    }
    struct handle *handle;
    sill_event event = {.time = PyLong_AsLongLong(arguments[2])};
    struct input input;
    struct call call;
    if ((event.time == -1 && PyErr_Occurred() != NULL) || !as_windows(arguments[0], &handle) ||
        !as_bytes(arguments[1], &event.key) ||
        !aggregate_read_input(&handle->aggregate, arguments[3], &input) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    event.input = input.bytes;
    size_t taken;
    if (!call_leave(&call, sill_windows_add(handle->windows, &event, 1, &taken, &call.error))) {
        return NULL;
    }
    return taken == 0 ? Py_NewRef(Py_None) : PyBool_FromLong(event.outcome != SILL_OUTCOME_LATE);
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

enum field {
    FIELD_KEY,
    FIELD_START,
    FIELD_END,
    FIELD_VALUE,
    FIELD_TIMING,
    FIELD_INDEX,
    FIELD_RETRACTION,
    FIELD_COUNT
};

struct fired {
    const struct aggregate *aggregate;
    sill_pane_page page;
    enum field field;
};

static PyObject *field_at(const void *context, size_t index)
{
    const struct fired *fired = context;
    const sill_pane *pane = &fired->page.panes[index];
    switch (fired->field) {
    case FIELD_KEY:
        return bytes_object(pane->key);
    case FIELD_START:
        return PyLong_FromLongLong(pane->start);
    case FIELD_END:
        return PyLong_FromLongLong(pane->end);
    case FIELD_VALUE:
        return aggregate_result(fired->aggregate, pane->result);
    case FIELD_TIMING:
        return PyLong_FromLong(pane->timing);
    case FIELD_INDEX:
        return PyLong_FromUnsignedLongLong(pane->index);
    default:
        return PyBool_FromLong(pane->flags & SILL_PANE_RETRACTION);
    }
}

static PyObject *column_of_field(const void *context, size_t field)
{
    struct fired fired = *(const struct fired *)context;
    fired.field = (enum field)field;
    return list_of(fired.page.count, field_at, &fired);
}

/* Gives a list for each field, which Python can map without running bytecode for each pane. */
static PyObject *windows_fire(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&", as_windows, &handle) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    struct fired fired = {.aggregate = &handle->aggregate};
    PyObject *columns = NULL;
    if (call_leave(&call, sill_windows_fire(handle->windows, 0, &fired.page, &call.error))) {
        columns = list_of(FIELD_COUNT, column_of_field, &fired);
    }
    sill_pane_page_free(&fired.page);
    return columns;
}

PyMethodDef window_calls[] = {
    {"windows_add", (PyCFunction)(void (*)(void))windows_add, METH_FASTCALL, NULL},
    CALL(windows_open),
    CALL(windows_add_many),
    CALL(windows_advance),
    CALL(windows_advance_clock),
    CALL(windows_info),
    CALL(windows_fire),
    {0},
};
