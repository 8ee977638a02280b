#include "window/measures/narrow_row.h"

#include "window/measures/wide_row.h"

bool narrow_row_write(const struct cells *cells, uint8_t *to, sill_bytes input)
{
    for (const struct cell *cell = cells->at, *end = cell + cells->count; cell < end; cell++) {
        sill_value value;
        if (!cell_read_input(*cell, input, &value)) {
            return false;
        }
        if (cell_is_count(cell->kind)) {
            store_le32(to, value.type != SILL_VALUE_MISSING);
            to += NARROW_COUNT_SIZE;
        } else if (cell_is_total(cell->kind)) {
            narrow_total total = 0;
            if (!narrow_total_of(value, cell_power(cell->kind), &total)) {
                return false;
            }
            store_le64(to, (uint64_t)total);
            to += NARROW_TOTAL_SIZE;
        } else {
            to = extreme_write(to, value);
        }
    }
    return true;
}

static inline bool is_sound(enum cell_kind kind, const uint8_t *at)
{
    return cell_is_count(kind) || (cell_is_total(kind) ? narrow_total_is_sound(narrow_total_at(at))
                                                       : extreme_is_sound(at));
}

bool narrow_row_locate(const struct cells *cells, const uint8_t *row,
                       const uint8_t *starts[CELLS_MAX])
{
    for (size_t i = 0; i < cells->count; i++) {
        if (!is_sound(cells->at[i].kind, row)) {
            return false;
        }
        starts[i] = row;
        row += narrow_cell_size(cells->at[i].kind);
    }
    return true;
}

static inline bool cell_can_merge(enum cell_kind kind, const uint8_t *at, const uint8_t *later)
{
    if (cell_is_count(kind)) {
        return load_le32(at) <= UINT32_MAX - load_le32(later);
    }
    narrow_total sum = 0;
    return is_sound(kind, at) && is_sound(kind, later) &&
           (!cell_is_total(kind) ||
            narrow_total_add(narrow_total_at(at), narrow_total_at(later), cell_power(kind), &sum));
}

bool narrow_row_can_merge(const struct cells *cells, const uint8_t *row, const uint8_t *later)
{
    size_t offset = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        if (!cell_can_merge(kind, row + offset, later + offset)) {
            return false;
        }
        offset += narrow_cell_size(kind);
    }
    return true;
}

static inline void merge_cell(enum cell_kind kind, uint8_t *at, const uint8_t *later)
{
    if (cell_is_count(kind)) {
        store_le32(at, load_le32(at) + load_le32(later));
    } else if (cell_is_total(kind)) {
        narrow_total sum = 0;
        narrow_total_add(narrow_total_at(at), narrow_total_at(later), cell_power(kind), &sum);
        store_le64(at, (uint64_t)sum);
    } else {
        extreme_merge(kind, at, later);
    }
}

void narrow_row_merge(const struct cells *cells, uint8_t *row, const uint8_t *later)
{
    size_t offset = 0;
    for (const struct cell *cell = cells->at, *end = cell + cells->count; cell < end; cell++) {
        const enum cell_kind kind = cell->kind;
        merge_cell(kind, row + offset, later + offset);
        offset += narrow_cell_size(kind);
    }
}

size_t narrow_row_widen(const struct cells *cells, const uint8_t *row, uint8_t *to)
{
    uint8_t *end = to;
    for (size_t i = 0; i < cells->count; i++) {
        const enum cell_kind kind = cells->at[i].kind;
        if (!is_sound(kind, row)) {
            return SILL_COMBINE_FAILED;
        }
        if (cell_is_count(kind)) {
            store_le64(end, load_le32(row));
            end += WIDE_COUNT_SIZE;
        } else if (cell_is_total(kind)) {
            end = narrow_total_widen(narrow_total_at(row), cell_power(kind), cell_is_scaled(kind),
                                     end);
        } else {
            end = extreme_write(end, extreme_at(row));
        }
        row += narrow_cell_size(kind);
    }
    return (size_t)(end - to);
}
