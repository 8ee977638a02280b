/* Pools and stores. */
#include "call.h"
#include "errors.h"

/* A key and a value, for a dict in Py_BuildValue(). */
#define NAMED(stats, field) #field, (stats).field

static PyObject *pool_open(PyObject *module UNUSED, PyObject *arguments)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", as_uint32, &options.flags, as_uint32,
                          &options.workers, as_uint64, &options.memory_bytes, as_uint64,
                          &options.disk_bytes_max)) {
        return NULL;
    }
    struct handle *handle = handle_new(HANDLE_POOL, Py_None);
    sill_error error;
    if (handle != NULL && sill_pool_open(&options, &handle->pool, &error) != SILL_OK) {
        Py_CLEAR(handle);
        raise_error(&error);
    }
    return (PyObject *)handle;
}

static PyObject *pool_stats(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    struct call call;
    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    if (!PyArg_ParseTuple(arguments, "O&", as_pool, &handle) ||
        !call_enter(&call, handle, CALL_BRIEF) ||
        !call_leave(&call, sill_pool_get_stats(handle->pool, &stats, &call.error))) {
        return NULL;
    }
    return Py_BuildValue("{sKsKsKsK}", NAMED(stats, memory_bytes), NAMED(stats, memory_bytes_peak),
                         NAMED(stats, disk_bytes), NAMED(stats, stalls));
}

static PyObject *store_open(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *directory;
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&yO&L", as_pool, &handle, &directory, as_uint32,
                          &options.flags, &options.checkpoint_id) ||
        !call_enter_opening(&call, handle, HANDLE_STORE, Py_None)) {
        return NULL;
    }
    return call_finish_opening(
        &call, sill_store_open(handle->pool, directory, &options, &call.child->store, &call.error));
}

static PyObject *store_stats(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    struct call call;
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    if (!PyArg_ParseTuple(arguments, "O&", as_store, &handle) ||
        !call_enter(&call, handle, CALL_BRIEF) ||
        !call_leave(&call, sill_store_get_stats(handle->store, &stats, &call.error))) {
        return NULL;
    }
    return Py_BuildValue("I{sKsKsKsKsKsK}", stats.group_count, NAMED(stats, memory_bytes),
                         NAMED(stats, disk_bytes), NAMED(stats, files), NAMED(stats, spills),
                         NAMED(stats, merges), NAMED(stats, checkpoints));
}

static PyObject *store_table_at(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    uint64_t index;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_store, &handle, as_uint64, &index) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    sill_table *table;
    sill_table_info info = SILL_TABLE_INFO_INIT;
    char name[SILL_NAME_SIZE_MAX + 1];
    sill_status status = sill_store_table_at(handle->store, index, &table, &call.error);
    if (status == SILL_OK) {
        status = sill_table_get_info(table, &info, &call.error);
    }
    if (status == SILL_OK) {
        (void)snprintf(name, sizeof name, "%s", info.name);
    }
    return call_leave(&call, status) ? Py_BuildValue("z", status == SILL_OK ? name : NULL) : NULL;
}

static PyObject *store_drop_table(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *name;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&s", as_store, &handle, &name) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    sill_table *table;
    sill_status status = sill_table_open(handle->store, name, NULL, &table, &call.error);
    if (status == SILL_OK) {
        status = sill_table_drop(table, &call.error);
    }
    return call_leave(&call, status) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef store_calls[] = {
    CALL(pool_open),
    CALL(pool_stats),
    CALL(store_open),
    CALL(store_stats),
    CALL(store_table_at),
    CALL(store_drop_table),
    {0},
};
