/* Collections. A scope is (key, window), and an item (key, value, position, subkey), of which the
 * last may be left out. A selection is None, one key, or (first position, last position). */
#include "call.h"

static int as_scope(PyObject *object, void *result)
{
    sill_scope *scope = result;
    *scope = (sill_scope){0};
    return PyArg_ParseTuple(object, "O&L", as_bytes, &scope->key, &scope->window);
}

static int as_item(PyObject *object, void *result)
{
    sill_item *item = result;
    *item = (sill_item){0};
    return PyArg_ParseTuple(object, "O&O&L|O&", as_bytes, &item->key, as_bytes, &item->value,
                            &item->position, as_bytes, &item->subkey);
}

static int as_selection(PyObject *object, void *result)
{
    sill_selection *selection = result;
    *selection = (sill_selection)SILL_SELECTION_ALL;
    if (PyBytes_Check(object)) {
        selection->key.kind = SILL_SPAN_THROUGH;
        return as_bytes(object, &selection->key.from) && as_bytes(object, &selection->key.to);
    }
    return object == Py_None ||
           PyArg_ParseTuple(object, "LL", &selection->position_first, &selection->position_last);
}

/* A call whose arguments are a handle, a scope, and an item or a selection. */
struct scoped_call {
    struct call call;
    struct handle *handle;
    sill_scope scope;
    sill_item item;
    sill_selection selection;
};

static bool enter_with_item(struct scoped_call *on, PyObject *arguments)
{
    return PyArg_ParseTuple(arguments, "O&O&O&", as_collection, &on->handle, as_scope, &on->scope,
                            as_item, &on->item) &&
           call_enter(&on->call, on->handle, CALL_BRIEF);
}

static bool enter_with_selection(struct scoped_call *on, PyObject *arguments,
                                 enum call_length length)
{
    return PyArg_ParseTuple(arguments, "O&O&O&", as_collection, &on->handle, as_scope, &on->scope,
                            as_selection, &on->selection) &&
           call_enter(&on->call, on->handle, length);
}

static PyObject *collection_open(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    const char *name;
    sill_collection_options options = SILL_COLLECTION_OPTIONS_INIT;
    PyObject *aggregate;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&sO&LLO", as_store, &handle, &name, as_uint32, &options.kind,
                          &options.bucket_span, &options.time_to_live, &aggregate) ||
        !call_enter_opening(&call, handle, HANDLE_COLLECTION, aggregate)) {
        return NULL;
    }
    options.aggregate = call.child->aggregate.native;
    return call_finish_opening(&call, sill_collection_open(handle->store, name, &options,
                                                           &call.child->collection, &call.error));
}

static PyObject *collection_add(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    sill_scope scope;
    PyObject *listed;
    if (!PyArg_ParseTuple(arguments, "O&O&O!", as_collection, &handle, as_scope, &scope,
                          &PyTuple_Type, &listed)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(listed);
    sill_item *items = PyMem_Calloc(count + 1, sizeof *items);
    if (items == NULL) {
        return PyErr_NoMemory();
    }
    size_t read = 0;
    while (read < count && as_item(PyTuple_GetItem(listed, (Py_ssize_t)read), &items[read])) {
        read++;
    }
    struct call call;
    PyObject *answer = NULL;
    if (read == count && call_enter(&call, handle, count > 1 ? CALL_LONG : CALL_BRIEF)) {
        answer = call_answer(
            &call, sill_collection_add(handle->collection, &scope, items, count, &call.error));
    }
    PyMem_Free(items);
    return answer;
}

/* Takes (handle, scope, time, *values). */
static PyObject *collection_fold(PyObject *module UNUSED, PyObject *const *arguments,
                                 Py_ssize_t count)
{
    if (count < 3) {
        return PyErr_Format(PyExc_TypeError, "a fold needs a collection, a scope and a time");
    }
    struct handle *handle;
    sill_scope scope;
    sill_value time;
    struct input input;
    if (!as_collection(arguments[0], &handle) || !as_scope(arguments[1], &scope) ||
        !read_integer(arguments[2], &time) ||
        !aggregate_read_input(&handle->aggregate, arguments + 3, (size_t)count - 3, &input)) {
        return NULL;
    }
    const sill_item item = {.value = input.bytes, .position = time.integer};
    struct call call;
    PyObject *answer = NULL;
    if (call_enter(&call, handle, CALL_BRIEF)) {
        answer = call_answer(
            &call, sill_collection_add(handle->collection, &scope, &item, 1, &call.error));
    }
    Py_XDECREF(input.tuple);
    return answer;
}

static PyObject *collection_put(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    if (!enter_with_item(&on, arguments)) {
        return NULL;
    }
    return call_answer(
        &on.call, sill_collection_put(on.handle->collection, &on.scope, &on.item, &on.call.error));
}

static PyObject *collection_get(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    if (!enter_with_item(&on, arguments)) {
        return NULL;
    }
    sill_buffer value = {0};
    const sill_status status =
        sill_collection_get(on.handle->collection, &on.scope, &on.item, &value, &on.call.error);
    PyObject *found = NULL;
    if (call_leave(&on.call, status)) {
        const sill_bytes bytes = {value.data, value.size};
        found = status == SILL_OK
                    ? Py_BuildValue("(N)", aggregate_result(&on.handle->aggregate, bytes))
                    : PyTuple_New(0);
    }
    sill_buffer_free(&value);
    return found;
}

static PyObject *collection_remove(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    if (!enter_with_item(&on, arguments)) {
        return NULL;
    }
    return call_answer(&on.call, sill_collection_remove(on.handle->collection, &on.scope, &on.item,
                                                        &on.call.error));
}

static PyObject *item_at(const void *items, size_t index)
{
    const sill_item *item = (const sill_item *)items + index;
    return Py_BuildValue("NNLN", bytes_object(item->key), bytes_object(item->value), item->position,
                         bytes_object(item->subkey));
}

static PyObject *collection_read(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    uint32_t items_max;
    PyObject *place;
    sill_buffer bookmark = {0};
    sill_item_page page = {0};
    PyObject *result = NULL;
    if (PyArg_ParseTuple(arguments, "O&O&O&O&O", as_collection, &on.handle, as_scope, &on.scope,
                         as_selection, &on.selection, as_uint32, &items_max, &place) &&
        bookmark_read(place, &bookmark) &&
        call_enter(&on.call, on.handle, place == Py_None ? CALL_BRIEF : CALL_LONG) &&
        call_leave(&on.call, sill_collection_read(on.handle->collection, &on.scope, &on.selection,
                                                  items_max, &bookmark, &page, &on.call.error))) {
        result = page_object(page.count, item_at, page.items, page.more ? &bookmark : NULL);
    }
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
    return result;
}

static PyObject *collection_count(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    uint64_t size;
    if (!enter_with_selection(&on, arguments, CALL_BRIEF) ||
        !call_leave(&on.call, sill_collection_count(on.handle->collection, &on.scope, &on.selection,
                                                    &size, &on.call.error))) {
        return NULL;
    }
    return PyLong_FromUnsignedLongLong(size);
}

static PyObject *collection_clear(PyObject *module UNUSED, PyObject *arguments)
{
    struct scoped_call on;
    if (!enter_with_selection(&on, arguments, CALL_LONG)) {
        return NULL;
    }
    return call_answer(&on.call, sill_collection_clear(on.handle->collection, &on.scope,
                                                       &on.selection, &on.call.error));
}

static PyObject *collection_purge(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t horizon;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_collection, &handle, &horizon) ||
        !call_enter(&call, handle, CALL_LONG)) {
        return NULL;
    }
    return call_finish(&call, sill_collection_purge(handle->collection, horizon, &call.error));
}

static PyObject *collection_advance_clock(PyObject *module UNUSED, PyObject *arguments)
{
    struct handle *handle;
    int64_t now;
    struct call call;
    if (!PyArg_ParseTuple(arguments, "O&L", as_collection, &handle, &now) ||
        !call_enter(&call, handle, CALL_BRIEF)) {
        return NULL;
    }
    return call_finish(&call,
                       sill_collection_advance_clock(handle->collection, now, NULL, &call.error));
}

PyMethodDef collection_calls[] = {
    CALL(collection_open),
    CALL(collection_add),
    {"collection_fold", (PyCFunction)(void (*)(void))collection_fold, METH_FASTCALL, NULL},
    CALL(collection_put),
    CALL(collection_get),
    CALL(collection_remove),
    CALL(collection_read),
    CALL(collection_count),
    CALL(collection_clear),
    CALL(collection_purge),
    CALL(collection_advance_clock),
    {0},
};
