/* Numbers to and from text. The common forms take a short exact path, and libc does the rest. */
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include "common/text.h"
#include "sill/aggregate.h"

__extension__ typedef unsigned __int128 uint128;

/* Reads an integer, a decimal of up to 18 digits, the double nearest to any other fraction, or a
 * mark for a missing value. Returns NULL, or what is wrong with `text` as the end of a sentence
 * that starts with it. */
const char *number_parse(struct slice text, sill_value *value);

/* The commonest of those problems. Compare it by address. */
extern const char not_a_number[];

/* Whether `text` is empty, or one of the marks such as NA. */
bool number_is_missing(struct slice text);

/* With leading zeros up to `width`, which is at most 20. */
void number_add_padded(struct text *out, uint64_t value, size_t width);

/* The signed 128-bit integer high * 2^64 + (uint64_t)low. */
void number_add_wide(struct text *out, int64_t high, int64_t low);

/* Rounded to 15 digits, which a double always holds. */
void number_add_rounded(struct text *out, double value);

/* With as many digits as it takes to read back the same double. */
void number_add_exact(struct text *out, double value);

#endif
