/* A measure whose state is not a cell of numbers, but bytes that only its own code reads: its part
 * of the accumulator (window/measures/parts.h). A part of no values is empty. */
#ifndef WINDOW_MEASURES_PART_H
#define WINDOW_MEASURES_PART_H

#include "window/measures/datum.h"

enum {
    PART_OF_ONE_OVERHEAD_MAX = 48, /* What the part of one value takes beside the value's bytes. */
};

struct part {
    const struct part_type *type;
    sill_measure measure;
    uint8_t position; /* Of its measure, and so of its result. */
};

struct part_type {
    /* Writes the part of one value, and returns its end. */
    uint8_t *(*write)(const struct part *part, uint8_t *to, struct timed_datum event);
    /* Whether a merge can read these bytes, which may be empty. */
    bool (*is_sound)(sill_bytes bytes);
    /* The room that a merge needs: at least either size, and at most their sum. */
    size_t (*room)(size_t earlier_size, size_t later_size);
    /* Merges sound parts that are not empty, and returns the new size. */
    size_t (*merge)(const struct part *part, uint8_t *at, size_t size, sill_bytes later);
    /* Gives the result of a sound part that is not empty. Returns false if a value is malformed. */
    bool (*extract)(const struct part *part, sill_bytes bytes, struct result_writer *writer,
                    sill_result *result);
};

static inline size_t room_for_both(size_t earlier_size, size_t later_size)
{
    return earlier_size + later_size;
}

extern const struct part_type first_or_last_part;
extern const struct part_type distinct_part;
extern const struct part_type top_part;
extern const struct part_type list_part;

#endif
