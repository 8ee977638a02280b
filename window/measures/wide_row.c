#include "window/measures/wide_row.h"

#include "window/measures/total.h"

/* The size of the cell at the start of these bytes, or 0 if they hold none. */
static inline size_t cell_size(enum cell_kind kind, const uint8_t *at, size_t size)
{
    if (cell_is_count(kind)) {
        return size >= WIDE_COUNT_SIZE ? WIDE_COUNT_SIZE : 0;
    }
    if (cell_is_total(kind)) {
        return total_fits(at, size) ? total_size(total_at(at).extent) : 0;
    }
    return size >= EXTREME_SIZE && extreme_is_sound(at) ? EXTREME_SIZE : 0;
}

bool wide_row_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX])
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

static uint8_t *write_cell(uint8_t *to, enum cell_kind kind, sill_value value)
{
    if (cell_is_count(kind)) {
        store_le64(to, value.type != SILL_VALUE_MISSING);
        return to + WIDE_COUNT_SIZE;
    }
    if (kind == CELL_SUM || kind == CELL_SQUARES) {
        return kind == CELL_SUM ? total_write(to, value) : total_write_square(to, value);
    }
    if (cell_is_scaled(kind)) {
        return total_write_scaled(to, value, cell_power(kind));
    }
    return extreme_write(to, value);
}

size_t wide_row_write(const struct cells *cells, uint8_t *to, sill_bytes input)
{
    uint8_t *end = to;
    for (size_t i = 0; i < cells->count; i++) {
        const struct cell cell = cells->at[i];
        sill_value value;
        if (!cell_read_input(cell, input, &value)) {
            return SILL_COMBINE_FAILED;
        }
        end = write_cell(end, cell.kind, value);
    }
    return (size_t)(end - to);
}

size_t wide_row_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later)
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
        if (cell_is_total(kind)) {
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

/* Merges a cell that is no total, and returns its size. */
static inline size_t merge_fixed_cell(enum cell_kind kind, uint8_t *at, const uint8_t *later)
{
    if (cell_is_count(kind)) {
        store_le64(at, load_le64(at) + load_le64(later));
        return WIDE_COUNT_SIZE;
    }
    extreme_merge(kind, at, later);
    return EXTREME_SIZE;
}

void wide_row_merge(const struct cells *cells, uint8_t *row, size_t size, const uint8_t *later)
{
    uint8_t *at = row;
    uint8_t *end = row + size;
    for (size_t i = 0; i < cells->count; i++) {
        if (cell_is_total(cells->at[i].kind)) {
            const struct total addend = total_at(later);
            at = total_add(at, &end, addend);
            later += total_size(addend.extent);
        } else {
            const size_t step = merge_fixed_cell(cells->at[i].kind, at, later);
            at += step;
            later += step;
        }
    }
}

static bool rows_line_up(const struct cells *cells, const uint8_t *row, const uint8_t *later,
                         size_t size)
{
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        const size_t step = cell_size(kind, row + offset, size - offset);
        if (step == 0 || (cell_is_total(kind) ? !total_lines_up(row + offset, later + offset)
                                              : cell_size(kind, later + offset, step) == 0)) {
            return false;
        }
        offset += step;
    }
    return offset == size;
}

bool wide_row_merge_lined_up(const struct cells *cells, uint8_t *row, size_t size, sill_bytes later)
{
    const uint8_t *added = later.data;
    if (size != later.size || !rows_line_up(cells, row, added, size)) {
        return false;
    }
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        offset += cell_is_total(kind) ? total_add_lined_up(row + offset, added + offset)
                                      : merge_fixed_cell(kind, row + offset, added + offset);
    }
    return true;
}
