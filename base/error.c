#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(sill_error *error, sill_status status, int system_errno, const char *format, ...)
{
    if (error == NULL) {
        return;
    }
    error->status = status;
    error->system_errno = system_errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_format_system(sill_error *error, sill_status status, int system_errno,
                         const char *action, const char *path)
{
    char reason[128];
    error_format(error, status, system_errno, "%s: cannot %s: %s", path, action,
                 strerror_r(system_errno, reason, sizeof reason));
}

const char *sill_status_name(sill_status status)
{
    switch (status) {
    case SILL_OK:
        return "SILL_OK";
    case SILL_NOT_FOUND:
        return "SILL_NOT_FOUND";
    case SILL_EXISTS:
        return "SILL_EXISTS";
    case SILL_EXPIRED:
        return "SILL_EXPIRED";
    case SILL_INVALID:
        return "SILL_INVALID";
    case SILL_LIMIT:
        return "SILL_LIMIT";
    case SILL_NO_MEMORY:
        return "SILL_NO_MEMORY";
    case SILL_IO:
        return "SILL_IO";
    case SILL_FULL:
        return "SILL_FULL";
    case SILL_CORRUPT:
        return "SILL_CORRUPT";
    case SILL_FOREIGN:
        return "SILL_FOREIGN";
    case SILL_LOCKED:
        return "SILL_LOCKED";
    case SILL_READ_ONLY:
        return "SILL_READ_ONLY";
    case SILL_GONE:
        return "SILL_GONE";
    case SILL_MISSING:
        return "SILL_MISSING";
    }
    return "an unknown status";
}
