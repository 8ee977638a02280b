/* sillstore._native: the C API as plain functions, which _native.pyi lists. It moves bytes and
 * keeps the interpreter safe; names, defaults and types are the Python half's business. */
#ifndef SILLSTORE_NATIVE_H
#define SILLSTORE_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdio.h>
#include <string.h>

#include "sill.h"

extern PyMethodDef checkpoint_calls[];
extern PyMethodDef codec_calls[];
extern PyMethodDef collection_calls[];
extern PyMethodDef store_calls[];
extern PyMethodDef table_calls[];
extern PyMethodDef timer_calls[];
extern PyMethodDef window_calls[];

/* from `module` import `name` */
static inline PyObject *imported(const char *module, const char *name)
{
    PyObject *holder = PyImport_ImportModule(module);
    PyObject *found = holder != NULL ? PyObject_GetAttrString(holder, name) : NULL;
    Py_XDECREF(holder);
    return found;
}

/* In the headers of Python 3.12 it takes no reference, which would be wrong when run on 3.11. */
#undef Py_RETURN_NONE

#define UNUSED __attribute__((unused))

/* A row of those tables, for a function that takes a tuple of arguments. */
#define CALL(name)                      \
    {                                   \
#name, name, METH_VARARGS, NULL \
    }

#endif
