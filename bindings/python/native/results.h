/* The results of built-in measures, as Python objects. `whole` is what the aggregate gave. */
#ifndef SILLSTORE_RESULTS_H
#define SILLSTORE_RESULTS_H

#include "native.h"

PyObject *results_first(sill_bytes whole);
PyObject *results_tuple(sill_bytes whole, size_t count);

/* The first, if it is an int64 or a double. Otherwise it is SILL_VALUE_MISSING. */
sill_value results_first_number(sill_bytes whole);

#endif
