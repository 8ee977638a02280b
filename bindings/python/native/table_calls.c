/* Tables whose entries are single values, addressed by key and time. */
#include "call.h"
#include "column.h"

enum {
    CHUNK_OPS = 128
};

static PyObject *table_open(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *name;
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&sL", as_store, &handle, &name, &options.bucket_span) ||
        !call_enter_opening(&call, handle, HANDLE_TABLE, Py_None)) {
        return NULL;
    }
    return call_finish_opening(
        &call, sill_table_open(handle->store, name, &options, &call.child->table, &call.error));
}

static PyObject *table_get(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_address address = {0};
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&LO&", as_table, &handle, &address.time, as_bytes,
                          &address.key) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    sill_buffer value = {0};
    const sill_status status = sill_table_get(handle->table, &address, &value, &call.error);
    PyObject *found = NULL;
    if (call_leave(&call, status)) {
        found = status == SILL_OK ? buffer_object(&value) : Py_NewRef(Py_None);
    }
    sill_buffer_free(&value);
    return found;
}

static PyObject *table_put(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_address address = {0};
    sill_bytes value;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&LO&O&", as_table, &handle, &address.time, as_bytes,
                          &address.key, as_bytes, &value) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    return call_answer(&call, sill_table_put(handle->table, &address, value, &call.error));
}

static PyObject *table_delete(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_address address = {0};
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&LO&", as_table, &handle, &address.time, as_bytes,
                          &address.key) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    return call_answer(&call, sill_table_delete(handle->table, &address, &call.error));
}

static sill_status put_columns(sill_table *table, int64_t time, const struct column *keys,
                               const struct column *values, sill_error *error)
{
    sill_op ops[CHUNK_OPS];
    uint8_t numbers[CHUNK_OPS][2][NUMBER_SIZE];
    sill_status status = SILL_OK;
    for (size_t next = 0; status == SILL_OK && next < keys->count;) {
        size_t count = 0;
        for (; count < CHUNK_OPS && next < keys->count; count++, next++) {
            ops[count] = (sill_op){
                {stored_form(column_at(keys, next), numbers[count][0]), .time = time},
                stored_form(column_at(values, next), numbers[count][1]),
                .kind = SILL_OP_PUT,
            };
        }
        status = sill_table_apply(table, ops, count, NULL, error);
        status = status == SILL_OK ? ops[0].status : status; /* They share their time. */
    }
    return status;
}

static PyObject *table_put_many(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t time;
    PyObject *objects[2];
    struct column keys = {0};
    struct column values = {0};
    struct call call;
    PyObject *answer = NULL;
    if (PyArg_ParseTuple(arguments, "O&LOO", as_table, &handle, &time, &objects[0], &objects[1]) &&
        column_open(&keys, objects[0], read_stored) &&
        column_open(&values, objects[1], read_stored) && columns_match(&keys, &values) &&
        call_enter(&call, handle, CALL_LONG)) {
        answer = call_answer(&call, put_columns(handle->table, time, &keys, &values, &call.error));
    }
    column_close(&keys);
    column_close(&values);
    return answer;
}

static PyObject *result_at(const void *ops, size_t index)
{
    const sill_op *op = (const sill_op *)ops + index;
    return op->status == SILL_OK ? bytes_object(op->result) : Py_NewRef(Py_None);
}

static PyObject *get_column(struct handle *handle, int64_t time, const struct column *keys)
{
    sill_op *ops = PyMem_Calloc(keys->count + 1, sizeof *ops + NUMBER_SIZE);
    if (ops == NULL) {
        return PyErr_NoMemory();
    }
    uint8_t *numbers = (uint8_t *)(ops + keys->count);
    sill_buffer results = {0};
    struct call call;
    PyObject *found = NULL;
    if (call_enter(&call, handle, CALL_LONG)) {
        for (size_t i = 0; i < keys->count; i++) {
            ops[i].address.key = stored_form(column_at(keys, i), numbers + i * NUMBER_SIZE);
            ops[i].address.time = time;
            ops[i].kind = SILL_OP_GET;
        }
        if (call_leave(&call,
                       sill_table_apply(handle->table, ops, keys->count, &results, &call.error))) {
            found = list_of(keys->count, result_at, ops);
        }
    }
    sill_buffer_free(&results);
    PyMem_Free(ops);
    return found;
}

static PyObject *table_get_many(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t time;
    PyObject *object;
    struct column keys = {0};
    PyObject *found = NULL;
    if (PyArg_ParseTuple(arguments, "O&LO", as_table, &handle, &time, &object) &&
        column_open(&keys, object, read_stored)) {
        found = get_column(handle, time, &keys);
    }
    column_close(&keys);
    return found;
}

/* From (first time, last time, first key, the key to stop at or None). */
static int as_range(PyObject *object, void *result)
{
    sill_range *range = result;
    *range = (sill_range)SILL_RANGE_ALL;
    PyObject *stop;
    if (!PyArg_ParseTuple(object, "LLO&O", &range->time_first, &range->time_last, as_bytes,
                          &range->key.from, &stop)) {
        return false;
    }
    range->key.kind = stop == Py_None ? SILL_SPAN_OPEN : SILL_SPAN_BEFORE;
    return stop == Py_None || as_bytes(stop, &range->key.to);
}

static PyObject *row_at(const void *rows, size_t index)
{
    const sill_row *row = (const sill_row *)rows + index;
    return Py_BuildValue("NLN", bytes_object(row->address.key), row->address.time,
                         bytes_object(row->value));
}

static PyObject *table_scan(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_scan scan = SILL_SCAN_INIT;
    PyObject *place;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    struct call call;
    PyObject *result = NULL;
    if (PyArg_ParseTuple(arguments, "O&O&O&O&O", as_table, &handle, as_range, &scan.range,
                         as_uint32, &scan.flags, as_uint32, &scan.rows_max, &place) &&
        bookmark_read(place, &bookmark) && call_enter(&call, handle, CALL_LONG) &&
        call_leave(&call, sill_table_scan(handle->table, &scan, &bookmark, &page, &call.error))) {
        result = page_object(page.count, row_at, page.rows, page.more ? &bookmark : NULL);
    }
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return result;
}

static PyObject *table_delete_range(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_range range;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_table, &handle, as_range, &range) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    return call_finish(&call, sill_table_delete_range(handle->table, &range, &call.error));
}

static PyObject *table_purge(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t horizon;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_table, &handle, &horizon) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    return call_finish(&call, sill_table_purge(handle->table, horizon, &call.error));
}

PyMethodDef table_calls[] = {
    CALL(table_open),     CALL(table_get),
    CALL(table_put),      CALL(table_delete),
    CALL(table_put_many), CALL(table_get_many),
    CALL(table_scan),     CALL(table_delete_range),
    CALL(table_purge),    {0},
};
