/* Loading the extension. */
#include "errors.h"
#include "handle.h"
#include "panes.h"
#include "process.h"

/* Debian's liblmdb.a is compiled for executables, so it cannot reach libc's stderr from a shared
 * library. The linker hands it this copy instead. */
FILE *__wrap_stderr;
extern __attribute__((visibility("default"))) FILE *__real_stderr;

/* Callbacks take the GIL with PyGILState_Ensure(), so there is one module for the process. */
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "sillstore._native", .m_size = -1};

PyMODINIT_FUNC PyInit__native(void)
{
    __wrap_stderr = __real_stderr;
    PyMethodDef *const tables[] = {checkpoint_calls, codec_calls, collection_calls, store_calls,
                                   table_calls,      timer_calls, window_calls};
    PyObject *module = PyModule_Create(&definition);
    bool made = module != NULL && process_start() && errors_start() && panes_start() &&
                handle_add_type(module) &&
                PyModule_AddStringConstant(module, "version", sill_version()) == 0;
    for (size_t i = 0; made && i < sizeof tables / sizeof *tables; i++) {
        made = PyModule_AddFunctions(module, tables[i]) == 0;
    }
    if (!made) {
        Py_CLEAR(module);
    }
    return module;
}
