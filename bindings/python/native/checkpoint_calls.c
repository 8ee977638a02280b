/* Checkpoints: taking, listing, restoring and copying them. */
#include "call.h"

static PyObject *checkpoint_begin(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t id;
    sill_bytes metadata;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&LO&", as_store, &handle, &id, as_bytes, &metadata) ||
        !call_enter_opening(&call, handle, HANDLE_CHECKPOINT, Py_None)) {
        return NULL;
    }
    return call_finish_opening(&call, sill_checkpoint_begin(handle->store, id, metadata,
                                                            &call.child->checkpoint, &call.error));
}

static PyObject *checkpoint_finish(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&", as_checkpoint, &handle) ||
        !call_enter_last(&call, handle)) {
        return NULL;
    }
    return call_finish(&call, sill_checkpoint_finish(handle->checkpoint, NULL, &call.error));
}

static PyObject *checkpoint_at(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    uint64_t index;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_store, &handle, as_uint64, &index) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    const sill_status status = sill_store_checkpoint_at(handle->store, index, &info, &call.error);
    if (!call_leave(&call, status)) {
        return NULL;
    }
    return status == SILL_OK ? PyLong_FromLongLong(info.id) : Py_NewRef(Py_None);
}

static PyObject *checkpoint_find(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t id;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_store, &handle, &id) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_buffer metadata = {0};
    const sill_status status =
        sill_store_find_checkpoint(handle->store, id, 0, &info, &metadata, &call.error);
    PyObject *found = NULL;
    if (call_leave(&call, status)) {
        found = status == SILL_OK
                    ? Py_BuildValue("{sLsNsK}", "id", info.id, "metadata", buffer_object(&metadata),
                                    "disk_bytes", info.disk_bytes)
                    : Py_NewRef(Py_None);
    }
    sill_buffer_free(&metadata);
    return found;
}

static PyObject *store_commit(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t id;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_store, &handle, &id) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    return call_finish(&call, sill_store_commit(handle->store, id, &call.error));
}

static PyObject *store_restore(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t id;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_store, &handle, &id) ||
        !call_enter(&call, handle, CALL_ALONE)) {
        return NULL;
    }
    return call_finish(&call, sill_store_restore(handle->store, id, 0, &call.error));
}

static PyObject *store_export(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t id;
    const char *directory;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&Ly", as_store, &handle, &id, &directory) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    return call_finish(&call,
                       sill_store_export(handle->store, id, 0, directory, NULL, &call.error));
}

PyMethodDef checkpoint_calls[] = {
    CALL(checkpoint_begin), CALL(checkpoint_finish), CALL(checkpoint_at), CALL(checkpoint_find),
    CALL(store_commit),     CALL(store_restore),     CALL(store_export),  {0},
};
