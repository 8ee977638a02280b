/* The accumulator of the built-in measures: a row of cells, one after another without padding.
 * Measures that need the same cell share it. The accumulator of no events is zero bytes long.
 *
 *     events, values   u64  a count
 *     sum, squares     a total (window/total.h), scaled or not, of varying size
 *     min, max         u8   a sill_value_type, then the 8 bytes of the value */
#ifndef WINDOW_CELLS_H
#define WINDOW_CELLS_H

#include "window/total.h"

enum cell_kind {
    CELL_EVENTS,
    CELL_VALUES, /* Those that are not missing. */
    CELL_SUM,
    CELL_SQUARES,
    CELL_SCALED_SUM,
    CELL_SCALED_SQUARES,
    CELL_MIN,
    CELL_MAX,
};

enum {
    CELLS_PER_MEASURE_MAX = 3,
    CELLS_MAX = CELLS_PER_MEASURE_MAX * SILL_MEASURES_MAX,
};

struct cell {
    enum cell_kind kind;
    uint32_t column;
};

struct cells {
    size_t count;
    struct cell at[CELLS_MAX];
};

/* The index of the cell, which is added if it is new. */
size_t cells_include(struct cells *cells, enum cell_kind kind, uint32_t column);

/* These two keep the contract of sill_aggregate. */
size_t cells_add(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                 sill_bytes input);
size_t cells_merge(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                   sill_bytes later);

/* What cells_merge() would return, without merging. */
size_t cells_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later);

/* Finds where each cell starts. Returns false for a malformed row. */
bool cells_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX]);

/* What a min or max cell holds. */
sill_value cell_extreme(const uint8_t *cell);

#endif
