#include "window/cells.h"

#include "window/value.h"

enum {
    COUNT_SIZE = 8,
    EXTREME_SIZE = 9,
};

size_t cells_include(struct cells *cells, enum cell_kind kind, uint32_t column)
{
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->at[i].kind == kind && cells->at[i].column == column) {
            return i;
        }
    }
    cells->at[cells->count] = (struct cell){kind, column};
    return cells->count++;
}

static bool is_count(enum cell_kind kind)
{
    return kind == CELL_EVENTS || kind == CELL_VALUES;
}

static bool is_total(enum cell_kind kind)
{
    return kind >= CELL_SUM && kind <= CELL_SCALED_SQUARES;
}

static bool is_scaled(enum cell_kind kind)
{
    return kind == CELL_SCALED_SUM || kind == CELL_SCALED_SQUARES;
}

/* The size of the cell at the start of these bytes, or 0 if they hold none. */
static inline size_t cell_size(enum cell_kind kind, const uint8_t *at, size_t size)
{
    if (is_count(kind)) {
        return size >= COUNT_SIZE ? COUNT_SIZE : 0;
    }
    if (is_total(kind)) {
        return total_fits(at, size) ? total_size(total_at(at).extent) : 0;
    }
    return size >= EXTREME_SIZE && at[0] <= SILL_VALUE_REAL ? EXTREME_SIZE : 0;
}

bool cells_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX])
{
    static const uint8_t empty_cell[EXTREME_SIZE] = {0};
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        if (row.size == 0) {
            starts[i] = empty_cell;
            continue;
        }
        starts[i] = (const uint8_t *)row.data + offset;
        const size_t size = cell_size(cells->at[i].kind, starts[i], row.size - offset);
        if (size == 0) {
            return false;
        }
        offset += size;
    }
    return offset == row.size;
}

sill_value cell_extreme(const uint8_t *cell)
{
    return (sill_value){.type = cell[0], .integer = (int64_t)load_le64(cell + 1)};
}

static uint8_t *write_cell(uint8_t *to, enum cell_kind kind, sill_value value)
{
    if (is_count(kind)) {
        store_le64(to, kind == CELL_EVENTS || value.type != SILL_VALUE_MISSING);
        return to + COUNT_SIZE;
    }
    if (kind == CELL_SUM || kind == CELL_SQUARES) {
        return kind == CELL_SUM ? total_write(to, value) : total_write_square(to, value);
    }
    if (UNLIKELY(is_scaled(kind))) {
        return total_write_scaled(to, value, kind == CELL_SCALED_SUM ? 1 : 2);
    }
    to[0] = (uint8_t)value.type;
    store_le64(to + 1, (uint64_t)value.integer);
    return to + EXTREME_SIZE;
}

ALWAYS_INLINE bool read_column(sill_bytes input, struct cell cell, sill_value *value)
{
    if (!column_read(input, cell.column, value)) {
        return false;
    }
    if (UNLIKELY(value->type == SILL_VALUE_DECIMAL) && is_scaled(cell.kind)) {
        return value->size <= SILL_DECIMAL_SCALE_MAX;
    }
    return value_normalize(value);
}

/* Writes the row of one event, for which `to` has the most room that one can need. */
static size_t write_row(const struct cells *cells, uint8_t *to, sill_bytes input)
{
    uint8_t *end = to;
    for (size_t i = 0; i < cells->count; i++) {
        const struct cell cell = cells->at[i];
        sill_value value = {.type = SILL_VALUE_MISSING};
        if (cell.kind != CELL_EVENTS && !read_column(input, cell, &value)) {
            return SILL_COMBINE_FAILED;
        }
        end = write_cell(end, cell.kind, value);
    }
    return (size_t)(end - to);
}

size_t cells_add(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                 sill_bytes input)
{
    if (size == 0 && capacity >= cells->count * TOTAL_OF_ONE_SIZE_MAX) {
        return write_row(cells, row, input);
    }
    uint8_t single[CELLS_MAX * TOTAL_OF_ONE_SIZE_MAX];
    const sill_bytes added = {single, write_row(cells, single, input)};
    return added.size == SILL_COMBINE_FAILED ? added.size
                                             : cells_merge(cells, row, size, capacity, added);
}

/* Checks both rows in full, so that a merge which begins cannot fail. */
static size_t merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later)
{
    struct reader a = reader_of(earlier);
    struct reader b = reader_of(later);
    size_t size = earlier.size;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        const size_t a_size = cell_size(kind, a.at, a.left);
        const size_t b_size = cell_size(kind, b.at, b.left);
        if (a_size == 0 || b_size == 0) {
            return SILL_COMBINE_FAILED;
        }
        if (is_total(kind)) {
            const struct extent extent = total_extent_of_sum(total_at(a.at), total_at(b.at));
            if (extent.end > TOTAL_POSITION_END) {
                return SILL_COMBINE_FAILED;
            }
            size += total_size(extent) - a_size;
        }
        read_bytes(&a, a_size);
        read_bytes(&b, b_size);
    }
    return a.left == 0 && b.left == 0 ? size : SILL_COMBINE_FAILED;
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

/* Merges a cell that is no total, and returns its size. */
static inline size_t merge_fixed_cell(enum cell_kind kind, uint8_t *at, const uint8_t *later)
{
    if (is_count(kind)) {
        store_le64(at, load_le64(at) + load_le64(later));
        return COUNT_SIZE;
    }
    if (is_more_extreme(kind, cell_extreme(later), cell_extreme(at))) {
        memcpy(at, later, EXTREME_SIZE);
    }
    return EXTREME_SIZE;
}

static void merge_checked(const struct cells *cells, uint8_t *at, uint8_t *end,
                          const uint8_t *later)
{
    for (size_t i = 0; i < cells->count; i++) {
        if (is_total(cells->at[i].kind)) {
            const struct total addend = total_at(later);
            at = total_add(at, &end, addend);
            later += total_size(addend.extent);
        } else {
            const size_t size = merge_fixed_cell(cells->at[i].kind, at, later);
            at += size;
            later += size;
        }
    }
}

/* The usual case: two sound rows of one layout, whose merge has that layout too. */
static bool rows_line_up(const struct cells *cells, const uint8_t *row, const uint8_t *later,
                         size_t size)
{
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        const size_t step = cell_size(kind, row + offset, size - offset);
        if (step == 0 || (is_total(kind) ? !total_lines_up(row + offset, later + offset)
                                         : cell_size(kind, later + offset, step) == 0)) {
            return false;
        }
        offset += step;
    }
    return offset == size;
}

static void merge_lined_up(const struct cells *cells, uint8_t *row, const uint8_t *later)
{
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        offset += is_total(kind) ? total_add_lined_up(row + offset, later + offset)
                                 : merge_fixed_cell(kind, row + offset, later + offset);
    }
}

size_t cells_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later)
{
    if (earlier.size > 0 && later.size > 0) {
        return merged_size(cells, earlier, later);
    }
    const sill_bytes only = earlier.size == 0 ? later : earlier;
    const uint8_t *starts[CELLS_MAX];
    return cells_locate(cells, only, starts) ? only.size : SILL_COMBINE_FAILED;
}

size_t cells_merge(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                   sill_bytes later)
{
    if (size == later.size && size > 0 && rows_line_up(cells, row, later.data, size)) {
        merge_lined_up(cells, row, later.data);
        return size;
    }
    const size_t merged = cells_merged_size(cells, (sill_bytes){row, size}, later);
    if (merged == SILL_COMBINE_FAILED || merged > capacity || later.size == 0) {
        return merged;
    }
    if (size == 0) {
        bytes_copy(row, later);
    } else {
        merge_checked(cells, row, row + size, later.data);
    }
    return merged;
}
