/* Whole files as bytes. */
#ifndef TESTS_POWER_BYTES_H
#define TESTS_POWER_BYTES_H

#include "power/common.h"

/* The caller frees them. They are NULL if there is no such file. */
sill_bytes bytes_of_file(const char *path);
void bytes_free(sill_bytes bytes);
/* It does not sync them. */
void bytes_to_file(const char *path, sill_bytes bytes);
bool bytes_are_in_file(const char *path, sill_bytes bytes);
uint64_t bytes_hash(sill_bytes bytes, uint64_t seed);

#endif
