/* The bytes of one input: a file or a pipe, unpacked if they start as gzip does. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "common/fingerprint.h"

struct source;

/* "-" is standard input. */
bool source_is_standard_input(const char *path);
/* What messages call the input. */
const char *source_label(const char *path);

/* The result ends with source_close() even after a failure. */
enum outcome source_open(const char *path, struct source **source);
void source_close(struct source *source); /* NULL is allowed. */

/* Reads what is there. `size` may be 0 before the end: a quiet pipe is given only a moment, so that
 * the caller can see to other things, and is left alone once a stop has been requested. */
enum outcome source_read(struct source *source, char *into, size_t capacity, size_t *size);
bool source_has_ended(const struct source *source);

/* How many bytes of the file, as it is stored, have been used or passed over. */
uint64_t source_raw_offset(const struct source *source);

/* Passes over `size` bytes of a regular file, or all that is left of it. */
enum outcome source_skip(struct source *source, uint64_t size);

/* Goes back to the start of a regular file. */
enum outcome source_rewind(struct source *source);

/* From now on, also adds the bytes to `hasher` as they are read, before any unpacking. */
void source_hash_into(struct source *source, struct hasher *hasher);

#endif
