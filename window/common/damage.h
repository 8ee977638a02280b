/* Reporting entries that are not as the operator wrote them. */
#ifndef WINDOW_COMMON_DAMAGE_H
#define WINDOW_COMMON_DAMAGE_H

#include "base/error.h"

static inline sill_status state_is_damaged(const char *what, sill_error *error)
{
    return error_set(error, SILL_CORRUPT, "%s cannot be read; restore another checkpoint", what);
}

#endif
