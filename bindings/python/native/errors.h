/* Raising the exceptions that sillstore._errors defines. */
#ifndef SILLSTORE_ERRORS_H
#define SILLSTORE_ERRORS_H

#include "native.h"

/* A status of the binding's own, beside those of sill_status. */
#define STATUS_CLOSED (-100)

/* Finds them now, since nothing can be imported while the interpreter ends. */
bool errors_start(void);

/* Both return NULL. */
PyObject *raise_status(int status, const char *message);
PyObject *raise_error(const sill_error *error);

#endif
