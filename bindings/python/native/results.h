/* The results of built-in measures, as Python objects. `whole` is what the aggregate gave. */
#ifndef SILLSTORE_RESULTS_H
#define SILLSTORE_RESULTS_H

#include "native.h"

PyObject *results_first(sill_bytes whole);
PyObject *results_tuple(sill_bytes whole, size_t count);

#endif
