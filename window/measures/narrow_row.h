/* The narrow form of a row of cells (window/measures/cells.h). Each takes `narrow_size` bytes. */
#ifndef WINDOW_MEASURES_NARROW_ROW_H
#define WINDOW_MEASURES_NARROW_ROW_H

#include "window/measures/cell.h"
#include "window/measures/narrow_total.h"

enum {
    NARROW_COUNT_SIZE = 4,
    WIDENED_ROW_SIZE_MAX = CELLS_MAX * WIDENED_TOTAL_SIZE_MAX,
};

static inline size_t narrow_cell_size(enum cell_kind kind)
{
    if (cell_is_count(kind)) {
        return NARROW_COUNT_SIZE;
    }
    return cell_is_total(kind) ? NARROW_TOTAL_SIZE : EXTREME_SIZE;
}

/* Writes the row of one event, or returns false if a value does not fit or is not sound. */
bool narrow_row_write(const struct cells *cells, uint8_t *to, sill_bytes input);

bool narrow_row_locate(const struct cells *cells, const uint8_t *row,
                       const uint8_t *starts[CELLS_MAX]);

/* Whether both are sound and their merge fits, which narrow_row_merge() relies on. */
bool narrow_row_can_merge(const struct cells *cells, const uint8_t *row, const uint8_t *later);
void narrow_row_merge(const struct cells *cells, uint8_t *row, const uint8_t *later);

/* Writes the row in the wide form. Returns the size of that, or SILL_COMBINE_FAILED. */
size_t narrow_row_widen(const struct cells *cells, const uint8_t *row, uint8_t *to);

#endif
