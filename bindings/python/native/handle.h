/* A handle owns one object of the library's, and is why no order of calls can crash.
 *
 * H1  An object is touched only between call_enter() and call_leave() (call.h), which count.
 * H2  A close refuses new calls, closes what was opened from the handle, waits for the calls that
 *     are under way, and only then ends the object. A handle keeps its parent alive until then.
 * H3  A callback makes no call. A handle that dies during one ends once the library has returned.
 * H4  After a fork, the child neither uses nor ends what it inherited.
 * H5  The interpreter's end stops daemon threads where they are, in a callback too. From then on
 *     nothing is ended, and no call is made that might wait for such a thread's locks.
 * H6  A checkpoint begins, and a restore runs, only between calls on the store's state. Either
 *     would otherwise cut through an operator's writes.
 *
 * The GIL guards every field. */
#ifndef SILLSTORE_HANDLE_H
#define SILLSTORE_HANDLE_H

#include "aggregate.h"

enum handle_kind {
    HANDLE_POOL,
    HANDLE_STORE,
    HANDLE_CHECKPOINT,
    HANDLE_TABLE, /* From here on, a store's state. */
    HANDLE_COLLECTION,
    HANDLE_WINDOWS,
    HANDLE_TIMERS,
};

struct handle {
    PyObject base;
    enum handle_kind kind;
    union {
        void *object;
        sill_pool *pool;
        sill_store *store;
        sill_checkpoint *checkpoint;
        sill_table *table;
        sill_collection *collection;
        sill_windows *windows;
        sill_timers *timers;
    };
    struct aggregate aggregate;
    struct handle *parent;
    struct handle *first_child; /* These three hold no reference. */
    struct handle *next_sibling;
    struct handle *next_deferred;
    size_t calls;
    size_t calls_alone; /* H6. Those that keep others off a store's state, or wait to. */
    unsigned forks;
    bool closed; /* It takes no new calls. */
    bool spent;  /* A call has ended its object. */
    bool ending; /* Some thread has taken on ending it. */
};

bool handle_add_type(PyObject *module);

/* A handle without an object yet. See aggregate_open() for `aggregate_spec`. */
struct handle *handle_new(enum handle_kind kind, PyObject *aggregate_spec);
void handle_adopt(struct handle *parent, struct handle *child);

/* Raises if it is not. */
bool handle_is_usable(const struct handle *handle);
/* Gives up the GIL for a moment. Waits are rare, and a condition would need a lock in each call. */
void let_others_run(void);
/* H3. For when the library has returned. */
void handle_end_deferred(void);

/* For "O&" in PyArg_ParseTuple. Each gives a borrowed `struct handle *` of its kind. */
int as_pool(PyObject *object, void *handle);
int as_store(PyObject *object, void *handle);
int as_checkpoint(PyObject *object, void *handle);
int as_table(PyObject *object, void *handle);
int as_collection(PyObject *object, void *handle);
int as_windows(PyObject *object, void *handle);
int as_timers(PyObject *object, void *handle);

#endif
