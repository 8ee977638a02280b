/* The wide form of a row of cells (window/measures/cells.h), which holds any values. */
#ifndef WINDOW_MEASURES_WIDE_ROW_H
#define WINDOW_MEASURES_WIDE_ROW_H

#include "window/measures/cell.h"

enum {
    WIDE_COUNT_SIZE = 8
};

/* Writes the row of one event, given TOTAL_OF_ONE_SIZE_MAX bytes for each cell. Returns its size,
 * or SILL_COMBINE_FAILED. */
size_t wide_row_write(const struct cells *cells, uint8_t *to, sill_bytes input);

/* The row may be that of no events. */
bool wide_row_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX]);

/* The usual case: two sound rows of one layout, whose merge has that layout too. For any others it
 * changes nothing and returns false. */
bool wide_row_merge_lined_up(const struct cells *cells, uint8_t *row, size_t size,
                             sill_bytes later);

/* Checks both rows in full, so that a merge which begins cannot fail. */
size_t wide_row_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later);
/* Needs that much room at `row`. */
void wide_row_merge(const struct cells *cells, uint8_t *row, size_t size, const uint8_t *later);

#endif
