/* Adding one event to windows, without running any bytecode. */
#ifndef SILLSTORE_WINDOW_ADDER_H
#define SILLSTORE_WINDOW_ADDER_H

#include "native.h"

/* Takes (handle, make_room, encode_key, ticks or None), and gives add(key, time, *values). */
PyObject *windows_adder(PyObject *module, PyObject *arguments);

#endif
