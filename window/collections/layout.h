/* All that the kinds of collection differ in: how an item becomes an entry's field and value.
 *
 * A field is a lead and then a tail, and sorts as the pair does.
 *
 *     a time or a serial   as in ordered.h
 *     a key that leads     its bytes, with 00 written as 00 FF, and then 00 01
 *     any other part       its bytes
 *
 * A serial numbers items in the order in which they came, where that order matters. */
#ifndef WINDOW_COLLECTIONS_LAYOUT_H
#define WINDOW_COLLECTIONS_LAYOUT_H

#include "sill/collection.h"
#include "window/common/ordered.h"

enum lead {
    LEAD_NONE,
    LEAD_KEY,
    LEAD_TIME
};

enum tail {
    TAIL_NONE,
    TAIL_KEY,
    TAIL_SUBKEY,
    TAIL_VALUE,
    TAIL_SERIAL
};

struct layout {
    const char *name;
    enum lead lead;
    enum tail tail;
    bool has_value;
    bool has_position;
};

/* NULL if there is no such kind. */
const struct layout *layout_of(uint32_t kind);

/* A value or an accumulator: one entry, with an empty field. */
static inline bool layout_is_single(const struct layout *layout)
{
    return layout->tail == TAIL_NONE;
}

static inline bool layout_is_list(const struct layout *layout)
{
    return layout->lead == LEAD_NONE && layout->tail == TAIL_SERIAL;
}

static inline bool layout_has_key(const struct layout *layout)
{
    return layout->lead == LEAD_KEY || layout->tail == TAIL_KEY;
}

/* These refuse parts that are too large, or that the kind has no use for. */
sill_status layout_check_item(const struct layout *layout, const sill_item *item,
                              size_t value_size_max, sill_error *error);
sill_status layout_check_selection(const struct layout *layout, const sill_selection *selection,
                                   sill_error *error);
bool selection_is_all(const sill_selection *selection);

sill_status layout_field(const struct layout *layout, const sill_item *item, int64_t serial,
                         sill_buffer *field, sill_error *error);
/* What the entry holds beside its field. */
sill_bytes layout_value(const struct layout *layout, const sill_item *item);

/* The fields of the selected items. A list's positions must be serials by now. The span borrows
 * from `bounds`. */
sill_status layout_span(const struct layout *layout, const sill_selection *selection,
                        sill_buffer bounds[2], sill_span *span, sill_error *error);

/* Appends the key, subkey and value of an entry's item to `bytes`, and gives `item` their sizes and
 * its position, which in a list is its serial. */
sill_status layout_decode(const struct layout *layout, sill_bytes field, sill_bytes value,
                          sill_item *item, sill_buffer *bytes, sill_error *error);

/* Copies a field, and adds `shift` to its serial if it has one. */
sill_status layout_shift(const struct layout *layout, sill_bytes field, uint64_t shift,
                         sill_buffer *shifted, sill_error *error);

#endif
