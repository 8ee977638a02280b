/* Adding whole columns of events to a window operator. */
#ifndef SILLSTORE_WINDOW_BATCH_H
#define SILLSTORE_WINDOW_BATCH_H

#include "native.h"

/* Takes (handle, make_room, keys, times, *columns), and gives the indexes of the late events.
 * While due panes keep the next event out, it calls make_room(), which must fire some. */
PyObject *windows_add_many(PyObject *module, PyObject *arguments);

#endif
