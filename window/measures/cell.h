/* A cell is one number that measures are worked out from. Measures that need the same cell share
 * it. window/measures/cells.h says how a row of them is stored. */
#ifndef WINDOW_MEASURES_CELL_H
#define WINDOW_MEASURES_CELL_H

#include "window/measures/value.h"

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
    EXTREME_SIZE = 9,
};

struct cell {
    enum cell_kind kind;
    uint32_t column;
};

struct cells {
    size_t count;
    size_t narrow_size;
    struct cell at[CELLS_MAX];
};

static inline bool cell_is_count(enum cell_kind kind)
{
    return kind == CELL_EVENTS || kind == CELL_VALUES;
}

static inline bool cell_is_total(enum cell_kind kind)
{
    return kind >= CELL_SUM && kind <= CELL_SCALED_SQUARES;
}

static inline bool cell_is_scaled(enum cell_kind kind)
{
    return kind == CELL_SCALED_SUM || kind == CELL_SCALED_SQUARES;
}

/* A total adds up its values to this power. */
static inline int cell_power(enum cell_kind kind)
{
    return kind == CELL_SUM || kind == CELL_SCALED_SUM ? 1 : 2;
}

/* The cell's value in an event's input. Returns false if there is no sound one. */
ALWAYS_INLINE bool cell_read_input(struct cell cell, sill_bytes input, sill_value *value)
{
    if (cell.kind == CELL_EVENTS) {
        *value = (sill_value){.type = SILL_VALUE_INTEGER};
        return true;
    }
    if (!column_read(input, cell.column, value)) {
        return false;
    }
    if (value->type == SILL_VALUE_DECIMAL &&
        (cell_is_scaled(cell.kind) || cell_is_count(cell.kind))) {
        return value->size <= SILL_DECIMAL_SCALE_MAX;
    }
    return value_normalize(value);
}

/* An extreme is what a min or max cell holds. */

static inline bool extreme_is_sound(const uint8_t *at)
{
    return at[0] <= SILL_VALUE_REAL;
}

static inline sill_value extreme_at(const uint8_t *at)
{
    return (sill_value){.type = at[0], .integer = (int64_t)load_le64(at + 1)};
}

static inline uint8_t *extreme_write(uint8_t *to, sill_value value)
{
    to[0] = (uint8_t)value.type;
    store_le64(to + 1, (uint64_t)value.integer);
    return to + EXTREME_SIZE;
}

static inline bool is_more_extreme(enum cell_kind kind, sill_value candidate, sill_value held)
{
    if (candidate.type == SILL_VALUE_MISSING || held.type == SILL_VALUE_MISSING) {
        return held.type == SILL_VALUE_MISSING;
    }
    const int order = value_compare(candidate, held);
    if (order == 0) {
        return candidate.type == SILL_VALUE_INTEGER; /* Whichever came first. */
    }
    return (order < 0) == (kind == CELL_MIN);
}

static inline void extreme_merge(enum cell_kind kind, uint8_t *at, const uint8_t *later)
{
    if (is_more_extreme(kind, extreme_at(later), extreme_at(at))) {
        memcpy(at, later, EXTREME_SIZE);
    }
}

#endif
