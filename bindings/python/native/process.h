/* What the whole process is in the middle of, as far as that decides whether a call is safe. The
 * GIL guards it. */
#ifndef SILLSTORE_PROCESS_H
#define SILLSTORE_PROCESS_H

#include "native.h"

struct process {
    unsigned forks;           /* Since the import, so a child's differs from its parent's. */
    size_t python_aggregates; /* While any is open, whoever holds a lock may want the GIL. */
    size_t calling_back;      /* The calls under way that may run one. */
};
extern struct process process;

/* The library has called Python on this thread, and holds locks until that returns. */
extern _Thread_local bool in_callback;

/* Starts counting forks. */
bool process_start(void);

#endif
