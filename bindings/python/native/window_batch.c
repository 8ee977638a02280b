#include "window_batch.h"

#include "call.h"
#include "column.h"

enum {
    CHUNK_EVENTS = 256
};

/* Places among the columns, and where those start among the arguments. */
enum {
    KEYS = 0,
    TIMES = 1,
    FIRST_INPUT = 2,
    FIRST_COLUMN_ARGUMENT = 2
};

/* The events are made a chunk at a time, so that they stay in the cache. */
struct batch {
    struct column *columns;
    size_t column_count;
    size_t next; /* The first event that has not been taken. */
    size_t
        chunk_end; /* The chunk holds the events up to this, each at its index modulo the size. */
    sill_buffer late; /* Of size_t. */
    sill_event events[CHUNK_EVENTS];
    uint8_t numbers[CHUNK_EVENTS][NUMBER_SIZE];
    sill_value inputs[];
};

static void batch_free(struct batch *batch)
{
    for (size_t i = 0; batch->columns != NULL && i < batch->column_count; i++) {
        column_close(&batch->columns[i]);
    }
    sill_buffer_free(&batch->late);
    PyMem_Free(batch->columns);
    PyMem_Free(batch);
}

static bool open_columns(struct batch *batch, PyObject *arguments, value_reader read_input)
{
    batch->columns = PyMem_Calloc(batch->column_count, sizeof *batch->columns);
    if (batch->columns == NULL) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        PyObject *object = PyTuple_GetItem(arguments, (Py_ssize_t)(FIRST_COLUMN_ARGUMENT + i));
        if (!column_open(&batch->columns[i], object, i < FIRST_INPUT ? read_stored : read_input) ||
            !columns_match(&batch->columns[KEYS], &batch->columns[i])) {
            return false;
        }
    }
    return true;
}

static void fill_chunk(struct batch *batch)
{
    const struct column *columns = batch->columns;
    const size_t width = batch->column_count - FIRST_INPUT;
    for (size_t slot = 0; slot < CHUNK_EVENTS && batch->chunk_end < columns[KEYS].count; slot++) {
        const size_t index = batch->chunk_end++;
        sill_value *input = &batch->inputs[slot * width];
        for (size_t i = 0; i < width; i++) {
            input[i] = column_at(&columns[FIRST_INPUT + i], index);
        }
        sill_event *event = &batch->events[slot];
        event->key = stored_form(column_at(&columns[KEYS], index), batch->numbers[slot]);
        event->input = (sill_bytes){input, width * sizeof *input};
        event->time = column_at(&columns[TIMES], index).integer;
    }
}

static sill_status note_late(sill_buffer *late, size_t index, sill_error *error)
{
    if (late->capacity - late->size < sizeof index) {
        const sill_status status = sill_buffer_reserve(late, 2 * late->size + sizeof index, error);
        if (status != SILL_OK) {
            return status;
        }
    }
    memcpy((char *)late->data + late->size, &index, sizeof index);
    late->size += sizeof index;
    return SILL_OK;
}

/* Runs without the GIL, until every event is taken or panes are due. */
static sill_status feed(sill_windows *windows, struct batch *batch, sill_error *error)
{
    sill_status status = SILL_OK;
    size_t taken = 1;
    while (status == SILL_OK && taken > 0 && batch->next < batch->columns[KEYS].count) {
        if (batch->next == batch->chunk_end) {
            fill_chunk(batch);
        }
        sill_event *events = &batch->events[batch->next % CHUNK_EVENTS];
        status = sill_windows_add(windows, events, batch->chunk_end - batch->next, &taken, error);
        for (size_t i = 0; status == SILL_OK && i < taken; i++) {
            if (events[i].outcome == SILL_OUTCOME_LATE) {
                status = note_late(&batch->late, batch->next + i, error);
            }
        }
        batch->next += taken;
    }
    if (status == SILL_INVALID || status == SILL_LIMIT) {
        const size_t used = strlen(error->message);
        (void)snprintf(error->message + used, sizeof error->message - used,
                       " (the first %zu events of the batch were added)", batch->next);
    }
    return status;
}

static bool feed_all(struct handle *handle, struct batch *batch, PyObject *make_room)
{
    struct call call;
    while (call_enter(&call, handle, CALL_LONG) &&
           call_leave(&call, feed(handle->windows, batch, &call.error))) {
        if (batch->next == batch->columns[KEYS].count) {
            return true;
        }
        PyObject *result = PyObject_CallNoArgs(make_room);
        if (result == NULL) {
            break;
        }
        Py_DECREF(result);
    }
    return false;
}

static PyObject *index_at(const void *indexes, size_t place)
{
    return PyLong_FromSize_t(((const size_t *)indexes)[place]);
}

PyObject *windows_add_many(PyObject *module UNUSED, PyObject *arguments)
{
    const Py_ssize_t width = PyTuple_Size(arguments) - FIRST_COLUMN_ARGUMENT - FIRST_INPUT;
    struct handle *handle;
    if (width < 0) {
        return PyErr_Format(PyExc_TypeError, "a batch needs keys and times");
    }
    if (!as_windows(PyTuple_GetItem(arguments, 0), &handle)) {
        return NULL;
    }
    struct batch *batch =
        PyMem_Calloc(1, sizeof *batch + CHUNK_EVENTS * (size_t)width * sizeof(sill_value));
    if (batch == NULL) {
        return PyErr_NoMemory();
    }
    batch->column_count = FIRST_INPUT + (size_t)width;
    PyObject *late = NULL;
    if (open_columns(batch, arguments, aggregate_reader(&handle->aggregate)) &&
        feed_all(handle, batch, PyTuple_GetItem(arguments, 1))) {
        late = list_of(batch->late.size / sizeof(size_t), index_at, batch->late.data);
    }
    batch_free(batch);
    return late;
}
