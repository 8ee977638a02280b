#include "process.h"

#include <pthread.h>

struct process process;
_Thread_local bool in_callback;

static void count_fork(void)
{
    process.forks++;
}

bool process_start(void)
{
    if (pthread_atfork(NULL, NULL, count_fork) != 0) {
        PyErr_NoMemory();
        return false;
    }
    return true;
}
