#include "call.h"

#include "errors.h"
#include "process.h"

static void begin(struct call *call, struct handle *handle, enum call_length length)
{
    handle->calls++;
    process.calling_back += handle->aggregate.spec != NULL;
    call->handle = handle;
    call->child = NULL;
    call->is_alone = length == CALL_ALONE;
    const bool releases = length != CALL_BRIEF || process.python_aggregates > 0;
    call->thread = releases ? PyEval_SaveThread() : NULL;
}

static bool is_state(const struct handle *handle)
{
    return handle->kind >= HANDLE_TABLE;
}

static bool state_is_in_use(const struct handle *store)
{
    const struct handle *child = store->first_child;
    while (child != NULL && !(is_state(child) && child->calls > 0)) {
        child = child->next_sibling;
    }
    return child != NULL;
}

/* H5 */
static bool wait_a_moment(void)
{
    if (!Py_IsInitialized()) {
        raise_status(STATUS_CLOSED,
                     "the store is held by a thread that the interpreter has stopped");
        return false;
    }
    let_others_run();
    return true;
}

static bool enter_alone(struct call *call, struct handle *store)
{
    store->calls_alone++;
    bool usable = handle_is_usable(store);
    while (usable && state_is_in_use(store)) {
        usable = wait_a_moment() && handle_is_usable(store);
    }
    if (!usable) {
        store->calls_alone--;
        return false;
    }
    begin(call, store, CALL_ALONE);
    return true;
}

bool call_enter(struct call *call, struct handle *handle, enum call_length length)
{
    if (length == CALL_ALONE) {
        return enter_alone(call, handle);
    }
    bool usable = handle_is_usable(handle);
    while (usable && is_state(handle) && handle->parent->calls_alone > 0) {
        usable = wait_a_moment() && handle_is_usable(handle);
    }
    if (usable) {
        begin(call, handle, length);
    }
    return usable;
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
    call->handle->calls_alone -= call->is_alone;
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
    const enum call_length length = kind == HANDLE_CHECKPOINT ? CALL_ALONE : CALL_LONG;
    if (child == NULL || !call_enter(call, parent, length)) {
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
