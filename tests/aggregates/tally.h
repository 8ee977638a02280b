/* Calling an aggregate with just the room that it asks for, so that a sanitizer sees it use more.
 * An accumulator is a sill_buffer. */
#ifndef TESTS_AGGREGATES_TALLY_H
#define TESTS_AGGREGATES_TALLY_H

#include "store/fixture.h"

#define INTEGER(number) ((sill_value){.type = SILL_VALUE_INTEGER, .integer = (number)})
#define REAL(number) ((sill_value){.type = SILL_VALUE_REAL, .real = (number)})
#define DECIMAL(digits, scale) \
    ((sill_value){.type = SILL_VALUE_DECIMAL, .size = (scale), .integer = (digits)})
#define MISSING ((sill_value){.type = SILL_VALUE_MISSING})

static inline sill_value value_of_bytes(sill_bytes bytes)
{
    return (sill_value){.type = SILL_VALUE_BYTES, .size = (uint32_t)bytes.size, .data = bytes.data};
}
#define TEXT(string) value_of_bytes(text(string))

struct tally {
    sill_aggregate *aggregate;
    sill_buffer accumulator;
    sill_buffer result;
};

struct tally tally_open(const sill_measure *measures, size_t count);
void tally_close(struct tally *tally);

/* These return false for a refusal, which like a call for room must change nothing. */
bool try_add(const struct tally *tally, sill_buffer *to, sill_bytes input, int64_t time);
bool try_merge(const struct tally *tally, sill_buffer *to, sill_bytes later);
bool try_extract(struct tally *tally, sill_bytes accumulator);

/* Adds an event of one column to the tally's own accumulator. */
void tally_add(struct tally *tally, sill_value value, int64_t time);
/* The results of that accumulator. */
const sill_result *tally_results(struct tally *tally);

/* Merges `parts` into the tally's emptied accumulator along a random tree, and frees them. */
void tally_gather(struct tally *tally, sill_buffer *parts, size_t count, uint64_t *random);

#endif
