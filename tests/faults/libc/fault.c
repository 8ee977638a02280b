#include "faults/libc/fault.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct fault plan;
static atomic_bool armed;
static _Thread_local bool is_exposed;
static _Atomic uint64_t counted;
static _Atomic uint64_t hit;

/* Only callers sync, and no worker writes a file whose sync has failed. */
static _Thread_local char failed_sync[PATH_MAX];
static _Thread_local bool sync_is_spent;
static _Thread_local bool sync_was_retried;

void fault_arm(struct fault fault)
{
    plan = fault;
    counted = 0;
    hit = 0;
    failed_sync[0] = 0;
    sync_is_spent = false;
    sync_was_retried = false;
    armed = true;
}

void fault_lift(void)
{
    armed = false;
}

void fault_expose(bool exposed)
{
    is_exposed = exposed;
}

uint64_t fault_calls_counted(void)
{
    return counted;
}

uint64_t fault_calls_hit(void)
{
    return hit;
}

bool fault_hits(unsigned kinds)
{
    if (!is_exposed || !armed || (plan.calls & kinds) == 0) {
        return false;
    }
    const uint64_t number = ++counted;
    if (number < plan.first ||
        (plan.period == 0 ? number != plan.first : (number - plan.first) % plan.period != 0)) {
        return false;
    }
    hit++;
    errno = plan.system_errno;
    return true;
}

void fault_note_sync(int descriptor, bool failed)
{
    if (!failed && !sync_is_spent) {
        return;
    }
    const int saved_errno = errno;
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    struct stat info;
    if (readlink(link, path, sizeof path - 1) < 0 || NEXT(fstat)(descriptor, &info) != 0) {
        abort();
    }
    sync_was_retried |= sync_is_spent && strcmp(path, failed_sync) == 0;
    if (failed && failed_sync[0] == 0) {
        memcpy(failed_sync, path, sizeof path);
        sync_is_spent = S_ISREG(info.st_mode);
    }
    errno = saved_errno;
}

void fault_note_new_file(const char *path)
{
    if (sync_is_spent && strcmp(path, failed_sync) == 0) {
        sync_is_spent = false;
    }
}

const char *fault_failed_sync(void)
{
    return failed_sync;
}

bool fault_sync_was_retried(void)
{
    return sync_was_retried;
}

void *next_definition(const char *name)
{
    void *definition = dlsym(RTLD_NEXT, name);
    if (definition == NULL) {
        abort();
    }
    return definition;
}
