#include "aggregate.h"

#include "errors.h"
#include "process.h"
#include "results.h"

/* Places in a Python aggregate's spec. */
enum function {
    CREATE = 1,
    ADD = 2,
    MERGE = 3
};

struct step {
    enum function function;
    sill_bytes accumulator;
    sill_bytes argument; /* An input, or a later accumulator. */
};

static PyObject *call_function(PyObject *spec, struct step step)
{
    PyObject *function = PyTuple_GetItem(spec, step.function);
    if (step.function == CREATE) {
        return PyObject_CallNoArgs(function);
    }
    if (step.function == MERGE) {
        return PyObject_CallFunction(function, "NN", bytes_object(step.accumulator),
                                     bytes_object(step.argument));
    }
    sill_value input;
    memcpy(&input, step.argument.data, sizeof input);
    return PyObject_CallFunction(function, "NO", bytes_object(step.accumulator), input.data);
}

static size_t run_with_gil(PyObject *spec, struct step step, void *accumulator, size_t capacity)
{
    if (PyErr_Occurred() != NULL) {
        return SILL_COMBINE_FAILED; /* An earlier step of this call has raised. */
    }
    const unsigned forks = process.forks;
    PyObject *result = call_function(spec, step);
    sill_bytes bytes;
    size_t size = SILL_COMBINE_FAILED;
    if (result != NULL && process.forks != forks) {
        raise_status(STATUS_CLOSED, "a process that an aggregate forked cannot return to Sill");
    } else if (result != NULL && as_bytes(result, &bytes)) {
        size = bytes.size;
        if (size > 0 && size <= capacity) {
            memcpy(accumulator, bytes.data, size);
        }
    }
    Py_XDECREF(result);
    return size;
}

static size_t run(PyObject *spec, struct step step, void *accumulator, size_t capacity)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    in_callback = true;
    const size_t size = run_with_gil(spec, step, accumulator, capacity);
    in_callback = false;
    PyGILState_Release(gil);
    return size;
}

static size_t create(void *spec, void *accumulator, size_t capacity)
{
    return run(spec, (struct step){.function = CREATE}, accumulator, capacity);
}

static size_t add(void *spec, void *accumulator, size_t size, size_t capacity, sill_bytes input,
                  int64_t time UNUSED)
{
    return run(spec, (struct step){ADD, {accumulator, size}, input}, accumulator, capacity);
}

static size_t merge(void *spec, void *accumulator, size_t size, size_t capacity, sill_bytes later)
{
    return run(spec, (struct step){MERGE, {accumulator, size}, later}, accumulator, capacity);
}

static bool open_python(struct aggregate *aggregate, PyObject *spec)
{
    const char *name;
    PyObject *function;
    if (!PyArg_ParseTuple(spec, "sOOO", &name, &function, &function, &function)) {
        return false;
    }
    aggregate->spec = Py_NewRef(spec);
    aggregate->python = (sill_aggregate){sizeof(sill_aggregate), .name = name, .context = spec,
                                         .create = create,       .add = add,   .merge = merge};
    aggregate->native = &aggregate->python;
    process.python_aggregates++;
    return true;
}

static bool open_measures(struct aggregate *aggregate, PyObject *spec)
{
    PyObject *listed;
    if (!PyArg_ParseTuple(spec, "O!p", &PyTuple_Type, &listed, &aggregate->gives_tuple)) {
        return false;
    }
    sill_measure measures[SILL_MEASURES_MAX] = {0};
    const size_t count = (size_t)PyTuple_Size(listed);
    if (count > SILL_MEASURES_MAX) {
        raise_status(SILL_LIMIT, "an aggregate has at most 256 measures");
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!PyArg_ParseTuple(PyTuple_GetItem(listed, (Py_ssize_t)i), "O&O&O&", as_uint32,
                              &measures[i].kind, as_uint32, &measures[i].column, as_uint32,
                              &measures[i].limit)) {
            return false;
        }
    }
    sill_error error;
    if (sill_measures_open(measures, count, &aggregate->measures, &error) != SILL_OK) {
        raise_error(&error);
        return false;
    }
    aggregate->native = aggregate->measures;
    aggregate->measure_count = count;
    return true;
}

bool aggregate_open(struct aggregate *aggregate, PyObject *spec)
{
    if (spec == Py_None) {
        return true;
    }
    return PyTuple_Size(spec) == 2 ? open_measures(aggregate, spec) : open_python(aggregate, spec);
}

void aggregate_close(struct aggregate *aggregate)
{
    sill_measures_close(aggregate->measures);
    aggregate->measures = NULL;
    aggregate->native = NULL;
    if (aggregate->spec != NULL) {
        process.python_aggregates--;
        Py_CLEAR(aggregate->spec);
    }
}

value_reader aggregate_reader(const struct aggregate *aggregate)
{
    return aggregate->measure_count > 0 ? read_measured : read_opaque;
}

static bool pack_values(PyObject *const *values, size_t count, struct input *input)
{
    input->tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; input->tuple != NULL && i < count; i++) {
        (void)PyTuple_SetItem(input->tuple, (Py_ssize_t)i, Py_NewRef(values[i]));
    }
    input->bytes = (sill_bytes){input->values, sizeof(sill_value)};
    return input->tuple != NULL && read_opaque(input->tuple, input->values);
}

bool aggregate_read_input(const struct aggregate *aggregate, PyObject *const *values, size_t count,
                          struct input *input)
{
    input->tuple = NULL;
    if (aggregate->measure_count == 0) {
        return pack_values(values, count, input);
    }
    if (count > INPUT_VALUES_MAX) {
        raise_status(SILL_LIMIT, "an event has at most 256 values");
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_measured(values[i], &input->values[i])) {
            return false;
        }
    }
    input->bytes = (sill_bytes){input->values, count * sizeof(sill_value)};
    return true;
}

PyObject *aggregate_result(const struct aggregate *aggregate, sill_bytes result)
{
    if (aggregate->measure_count == 0) {
        return bytes_object(result);
    }
    return aggregate->gives_tuple ? results_tuple(result, aggregate->measure_count)
                                  : results_first(result);
}

sill_value aggregate_number(const struct aggregate *aggregate, sill_bytes result)
{
    const bool single = aggregate->measure_count > 0 && !aggregate->gives_tuple;
    return single ? results_first_number(result) : (sill_value){.type = SILL_VALUE_MISSING};
}
