/* Structs that begin with `uint32_t struct_size`, so that a program built against an older or a
 * newer header still works. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "sill/common.h"

/* Copies the caller's `given` (NULL for all defaults) to `options`, with zeros for the fields that
 * it lacks. Refuses one that sets a field which this build does not have. */
sill_status options_read(void *options, size_t size, const void *given, const char *type_name,
                         sill_error *error);

sill_status options_check_flags(uint32_t flags, uint32_t known, const char *type_name,
                                sill_error *error);

/* So that a later release can give the field a meaning. */
sill_status options_check_reserved(uint32_t reserved, const char *type_name, sill_error *error);

/* Copies as much of `result` as the caller's `out` holds, and leaves its struct_size. */
sill_status options_write(void *out, const void *result, size_t size, const char *type_name,
                          sill_error *error);

/* Refuses bytes that are NULL but not empty, or longer than the limit called `limit_name`. */
sill_status options_check_bytes(sill_bytes bytes, const char *what, size_t limit,
                                const char *limit_name, sill_error *error);
#define CHECK_BYTES(bytes, what, limit, error) \
    options_check_bytes(bytes, what, limit, #limit, error)

#endif
