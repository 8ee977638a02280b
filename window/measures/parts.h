/* The accumulator of built-in measures that include parts (window/measures/part.h): a frame for
 * each part, and then the row of cells (window/measures/cells.h). A frame is a u32 size and the
 * part's bytes. With no parts that is just the row, and the accumulator of no events is zero bytes
 * long.
 *
 * A frame that grows or shrinks moves all that follows it. So the largest come first, and lists,
 * which alone have no bound, share the very first. */
#ifndef WINDOW_MEASURES_PARTS_H
#define WINDOW_MEASURES_PARTS_H

#include "window/measures/cells.h"
#include "window/measures/part.h"

struct parts {
    struct cells cells;
    size_t count;
    struct part at[SILL_MEASURES_MAX]; /* In the order of their frames. */
};

void parts_include(struct parts *parts, struct part part);

/* These two keep the contract of sill_aggregate. */
size_t parts_add(const struct parts *parts, uint8_t *accumulator, size_t size, size_t capacity,
                 sill_bytes input, int64_t time);
size_t parts_merge(const struct parts *parts, uint8_t *accumulator, size_t size, size_t capacity,
                   sill_bytes later);

/* Writes the parts' results in their places at the start of `writer`, and finds the row of cells.
 * Returns false for a malformed accumulator. */
bool parts_extract(const struct parts *parts, sill_bytes accumulator, struct result_writer *writer,
                   sill_bytes *row);

#endif
