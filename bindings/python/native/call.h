/* The bracket around every call into the library: it keeps the handle open, minds the GIL, and
 * turns a status into an exception.
 *
 * Reading an argument can run any Python code, a close too, so read them all before entering. */
#ifndef SILLSTORE_CALL_H
#define SILLSTORE_CALL_H

#include "handle.h"

enum call_length {
    CALL_BRIEF, /* Keeps the GIL if that is safe: winning it back from a busy thread takes 5 ms. */
    CALL_LONG,
    CALL_ALONE, /* A long one on a store, during which there is none on its state: H6. */
};

struct call {
    struct handle *handle;
    struct handle *child;
    bool is_alone;
    PyThreadState *thread; /* While the GIL is released. */
    sill_error error;
};

/* If it returns true, use no Python until the call is left. */
bool call_enter(struct call *call, struct handle *handle, enum call_length length);
/* The same, for a long call that ends the handle's object, and so can be made only once. */
bool call_enter_last(struct call *call, struct handle *handle);

/* Raises, and returns false, if `status` is a failure or a callback has raised. */
bool call_leave(struct call *call, sill_status status);
/* The same, giving whether `status` is SILL_OK. It raises for SILL_EXPIRED too. */
PyObject *call_answer(struct call *call, sill_status status);
/* As call_leave(), giving None. */
PyObject *call_finish(struct call *call, sill_status status);

/* A call on `parent` that opens the object of `call->child`, a new handle. If the first returns
 * true the second must follow, and gives that handle. */
bool call_enter_opening(struct call *call, struct handle *parent, enum handle_kind kind,
                        PyObject *aggregate_spec);
PyObject *call_finish_opening(struct call *call, sill_status status);

#endif
