/* The aggregate of an operator: built-in measures, or three Python functions over bytes.
 *
 * A Python aggregate is never marked thread-safe, so it runs only inside calls on its operator,
 * on the caller's thread. Its exception waits there until the call has returned. */
#ifndef SILLSTORE_AGGREGATE_H
#define SILLSTORE_AGGREGATE_H

#include "convert.h"

#define INPUT_VALUES_MAX SILL_MEASURES_MAX

struct aggregate {
    const sill_aggregate *native; /* One of the next two, or NULL. */
    sill_aggregate *measures;
    sill_aggregate python;
    PyObject *spec;
    /* How to read inputs and results, which stays known after the close. */
    size_t measure_count; /* 0 in Python. */
    int gives_tuple;
};

/* `spec` is None, (((kind, column, limit), ...), gives_tuple) or (name, create, add, merge).
 * Start from all zeros. It must not move, and is closed whether or not it opened. */
bool aggregate_open(struct aggregate *aggregate, PyObject *spec);
void aggregate_close(struct aggregate *aggregate);

/* For its columns. A Python aggregate has one, whose items are tuples of an event's values. */
value_reader aggregate_reader(const struct aggregate *aggregate);

struct input {
    sill_bytes bytes;
    PyObject *tuple; /* Of the values, for a Python aggregate; else NULL. */
    sill_value values[INPUT_VALUES_MAX];
};

/* One event's input, which borrows from `values`. If it succeeds, release `input->tuple`. */
bool aggregate_read_input(const struct aggregate *aggregate, PyObject *const *values, size_t count,
                          struct input *input);
/* A Python aggregate's result is the bytes of its accumulator. */
PyObject *aggregate_result(const struct aggregate *aggregate, sill_bytes result);
/* The same, if it is one int64 or double. Otherwise it is SILL_VALUE_MISSING. */
sill_value aggregate_number(const struct aggregate *aggregate, sill_bytes result);

#endif
