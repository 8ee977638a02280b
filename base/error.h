/* Reporting failures, and asserting what only a bug of ours could break. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <assert.h>
#include <errno.h>

#include "base/compiler.h"
#include "sill/common.h"

#define SILL_ASSERT(condition) assert(condition)

/* Returns a failure to the caller, and lets answers such as SILL_NOT_FOUND pass. Only for places
 * with nothing to clean up. */
#define TRY(call)                         \
    do {                                  \
        const sill_status tried = (call); \
        if (UNLIKELY(tried < 0)) {        \
            return tried;                 \
        }                                 \
    } while (0)

void error_format(sill_error *error, sill_status status, int system_errno, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

/* Each of these fills `error`, which may be NULL, and gives the status. They are macros or inline
 * so that the analyser sees which status that is. */
#define error_set(error, status, ...) (error_format(error, status, 0, __VA_ARGS__), (status))

static inline sill_status error_no_memory(sill_error *error)
{
    return error_set(error, SILL_NO_MEMORY, "the system refused to give more memory");
}

void error_format_system(sill_error *error, sill_status status, int system_errno,
                         const char *action, const char *path) __attribute__((cold));

/* "PATH: cannot ACTION: reason". */
static inline sill_status error_system(sill_error *error, int system_errno, const char *action,
                                       const char *path)
{
    const bool full = system_errno == ENOSPC || system_errno == EDQUOT;
    const sill_status status = full ? SILL_FULL : system_errno == ENOMEM ? SILL_NO_MEMORY : SILL_IO;
    error_format_system(error, status, system_errno, action, path);
    return status;
}

static inline sill_status error_damaged(sill_error *error, const char *path, const char *what)
{
    return error_set(error, SILL_CORRUPT, "%s: %s; restore another checkpoint or a copy", path,
                     what);
}

static inline sill_status error_copy(sill_error *error, const sill_error *cause)
{
    if (error != NULL) {
        *error = *cause;
    }
    return (sill_status)cause->status;
}

/* Refuses a NULL argument of a public call, by name. */
#define REQUIRE_ARGUMENT(argument, error)                                                  \
    do {                                                                                   \
        if (UNLIKELY((argument) == NULL)) {                                                \
            return error_set(error, SILL_INVALID, "the argument `" #argument "` is NULL"); \
        }                                                                                  \
    } while (0)

#endif
