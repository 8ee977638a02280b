#include "handle.h"

#include <time.h>

#include "errors.h"
#include "process.h"

static PyTypeObject *handle_type;
static _Thread_local struct handle *deferred; /* H3 */

static const char *const kind_names[] = {"pool",       "store",           "checkpoint",   "table",
                                         "collection", "window operator", "set of timers"};

static void close_object(enum handle_kind kind, void *object)
{
    switch (kind) {
    case HANDLE_POOL:
        sill_pool_close(object);
        break;
    case HANDLE_STORE:
        sill_store_close(object);
        break;
    case HANDLE_CHECKPOINT:
        sill_checkpoint_cancel(object);
        break;
    case HANDLE_TABLE: /* Its store owns it. */
        break;
    case HANDLE_COLLECTION:
        sill_collection_close(object);
        break;
    case HANDLE_WINDOWS:
        sill_windows_close(object);
        break;
    case HANDLE_TIMERS:
        sill_timers_close(object);
        break;
    }
}

/* H4 and H5. Closing saves nothing, so it can be left out where it might never return. */
static bool may_end_object(const struct handle *handle)
{
    return handle->forks == process.forks && Py_IsInitialized();
}

static void end(struct handle *handle)
{
    if (!may_end_object(handle)) {
        handle->aggregate.measures = NULL; /* A worker may still be merging with them. */
    } else if (handle->object != NULL && !handle->spent) {
        PyThreadState *thread = PyEval_SaveThread();
        close_object(handle->kind, handle->object);
        PyEval_RestoreThread(thread);
    }
    handle->object = NULL;
    if (handle->parent != NULL) {
        struct handle **link = &handle->parent->first_child;
        while (*link != handle) {
            link = &(*link)->next_sibling;
        }
        *link = handle->next_sibling;
    }
    /* Last, since letting go of references can run any code. */
    Py_CLEAR(handle->parent);
    aggregate_close(&handle->aggregate);
}

void let_others_run(void)
{
    PyThreadState *thread = PyEval_SaveThread();
    (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    PyEval_RestoreThread(thread);
}

/* H2 */
static void close_tree(struct handle *handle)
{
    handle->closed = true;
    for (struct handle *child = handle->first_child; child != NULL; child = child->next_sibling) {
        child->closed = true;
    }
    while (handle->object != NULL && may_end_object(handle)) {
        struct handle *child = handle->first_child;
        if (child != NULL && !child->ending) {
            Py_INCREF(&child->base);
            close_tree(child);
            Py_DECREF(&child->base);
        } else if (child != NULL || handle->calls > 0 || handle->ending) {
            let_others_run();
        } else {
            handle->ending = true;
            end(handle);
        }
    }
}

static void destroy(struct handle *handle)
{
    end(handle);
    PyObject_GC_Del(handle);
    Py_DECREF((PyObject *)handle_type);
}

static void dealloc(PyObject *self)
{
    struct handle *handle = (struct handle *)self;
    PyObject_GC_UnTrack(self);
    handle->ending = true;
    if (in_callback) {
        handle->next_deferred = deferred;
        deferred = handle;
    } else {
        destroy(handle);
    }
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    const struct handle *handle = (struct handle *)self;
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(handle->parent);
    Py_VISIT(handle->aggregate.spec);
    return 0;
}

static bool outside_callback(void)
{
    if (in_callback) {
        raise_status(SILL_INVALID, "an aggregate's functions must not use Sill");
    }
    return !in_callback;
}

static const char *why_unusable(const struct handle *handle)
{
    if (handle->closed) {
        return "is closed";
    }
    if (handle->forks != process.forks) {
        return "belongs to the process that forked this one";
    }
    if (process.calling_back > 0 && !Py_IsInitialized()) {
        return "may be locked by a thread that the interpreter's end has stopped";
    }
    return NULL;
}

bool handle_is_usable(const struct handle *handle)
{
    const char *reason = why_unusable(handle);
    if (reason == NULL) {
        return outside_callback();
    }
    char message[128];
    (void)snprintf(message, sizeof message, "the %s %s", kind_names[handle->kind], reason);
    raise_status(STATUS_CLOSED, message);
    return false;
}

static PyObject *check_method(PyObject *self, PyObject *nothing UNUSED)
{
    return handle_is_usable((struct handle *)self) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *close_method(PyObject *self, PyObject *nothing UNUSED)
{
    if (!outside_callback()) {
        return NULL;
    }
    handle_end_deferred(); /* Or it might wait for one that only this thread would end. */
    close_tree((struct handle *)self);
    return Py_NewRef(Py_None);
}

bool handle_add_type(PyObject *module)
{
    static PyMethodDef methods[] = {
        {"check", check_method, METH_NOARGS, NULL},
        {"close", close_method, METH_NOARGS, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_dealloc, dealloc}, {Py_tp_traverse, traverse}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"sillstore._native.Handle", sizeof(struct handle), 0,
                        Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    handle_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return handle_type != NULL && PyModule_AddType(module, handle_type) == 0;
}

struct handle *handle_new(enum handle_kind kind, PyObject *aggregate_spec)
{
    struct handle *handle = (struct handle *)PyType_GenericAlloc(handle_type, 0);
    if (handle == NULL) {
        return NULL;
    }
    handle->kind = kind;
    handle->forks = process.forks;
    if (!aggregate_open(&handle->aggregate, aggregate_spec)) {
        Py_CLEAR(handle);
    }
    return handle;
}

static int as_kind(PyObject *object, void *handle, enum handle_kind kind)
{
    if (Py_TYPE(object) != handle_type || ((struct handle *)object)->kind != kind) {
        PyErr_Format(PyExc_TypeError, "expected a %s", kind_names[kind]);
        return false;
    }
    *(struct handle **)handle = (struct handle *)object;
    return true;
}

#define DEFINE_CONVERTER(name, kind)          \
    int name(PyObject *object, void *handle)  \
    {                                         \
        return as_kind(object, handle, kind); \
    }
DEFINE_CONVERTER(as_pool, HANDLE_POOL)
DEFINE_CONVERTER(as_store, HANDLE_STORE)
DEFINE_CONVERTER(as_checkpoint, HANDLE_CHECKPOINT)
DEFINE_CONVERTER(as_table, HANDLE_TABLE)
DEFINE_CONVERTER(as_collection, HANDLE_COLLECTION)
DEFINE_CONVERTER(as_windows, HANDLE_WINDOWS)
DEFINE_CONVERTER(as_timers, HANDLE_TIMERS)

void handle_adopt(struct handle *parent, struct handle *child)
{
    child->parent = (struct handle *)Py_NewRef(&parent->base);
    child->next_sibling = parent->first_child;
    parent->first_child = child;
}

void handle_end_deferred(void)
{
    while (deferred != NULL) {
        struct handle *dead = deferred;
        deferred = dead->next_deferred;
        destroy(dead);
    }
}
