/* The accumulator of the built-in measures: a row of cells, one after another without padding.
 *
 *                      narrow           wide
 *     events, values   u32              u64
 *     sum, squares     narrow_total.h   total.h, of varying size
 *     min, max         u8 a sill_value_type, then the 8 bytes of the value
 *
 * A row is narrow until one of its cells no longer fits, and wide from then on. Both are exact, so
 * no result shows which it was. A wide count or total is always the longer, so the size of a row
 * tells its form. The accumulator of no events is zero bytes long. */
#ifndef WINDOW_MEASURES_CELLS_H
#define WINDOW_MEASURES_CELLS_H

#include "window/measures/cell.h"
#include "window/measures/total.h"

/* The index of the cell, which is added if it is new. */
size_t cells_include(struct cells *cells, enum cell_kind kind, uint32_t column);

static inline bool cells_are_narrow(const struct cells *cells, size_t row_size)
{
    return row_size == cells->narrow_size && row_size > 0;
}

/* These two keep the contract of sill_aggregate. */
size_t cells_add(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                 sill_bytes input);
size_t cells_merge(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                   sill_bytes later);

/* What cells_merge() would return, without merging. */
size_t cells_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later);

/* Finds where each cell starts. Returns false for a malformed row. */
bool cells_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX]);

#endif
