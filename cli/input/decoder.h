/* A source's bytes as UTF-8. UTF-16 and UTF-32 are recognised by how they start, and other
 * encodings are converted if they are named. Everything else passes unchanged. */
#ifndef CLI_DECODER_H
#define CLI_DECODER_H

#include "source.h"

struct decoder;

/* Whether the C library can convert from an encoding. */
bool decoder_knows(const char *encoding);

/* It borrows all three. `encoding` is NULL, or one that it knows. */
struct decoder *decoder_new(struct source *source, const char *label, const char *encoding);
void decoder_free(struct decoder *decoder);

/* These do for the text what their namesakes in source.h do for the bytes. A read needs room for
 * 16 bytes. */
enum outcome decoder_read(struct decoder *decoder, char *into, size_t capacity, size_t *size);
bool decoder_has_ended(const struct decoder *decoder);
enum outcome decoder_rewind(struct decoder *decoder);

/* Passes over as much of `size` as it can without reading, and takes that off `size`. */
enum outcome decoder_leap(struct decoder *decoder, uint64_t *size);

#endif
