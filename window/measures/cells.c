#include "window/measures/cells.h"

#include "window/measures/narrow_row.h"
#include "window/measures/wide_row.h"

/* For rare steps, so that the usual ones need not set up their large stack frames. */
#define OUT_OF_LINE __attribute__((noinline)) static

size_t cells_include(struct cells *cells, enum cell_kind kind, uint32_t column)
{
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->at[i].kind == kind && cells->at[i].column == column) {
            return i;
        }
    }
    cells->narrow_size += narrow_cell_size(kind);
    cells->at[cells->count] = (struct cell){kind, column};
    return cells->count++;
}

bool cells_locate(const struct cells *cells, sill_bytes row, const uint8_t *starts[CELLS_MAX])
{
    return cells_are_narrow(cells, row.size) ? narrow_row_locate(cells, row.data, starts)
                                             : wide_row_locate(cells, row, starts);
}

static size_t write_row(const struct cells *cells, uint8_t *to, sill_bytes input)
{
    return narrow_row_write(cells, to, input) ? cells->narrow_size
                                              : wide_row_write(cells, to, input);
}

OUT_OF_LINE size_t add_by_merging(const struct cells *cells, uint8_t *row, size_t size,
                                  size_t capacity, sill_bytes input)
{
    uint8_t single[CELLS_MAX * TOTAL_OF_ONE_SIZE_MAX];
    const sill_bytes added = {single, write_row(cells, single, input)};
    return added.size == SILL_COMBINE_FAILED ? added.size
                                             : cells_merge(cells, row, size, capacity, added);
}

size_t cells_add(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                 sill_bytes input)
{
    return size == 0 && capacity >= cells->count * TOTAL_OF_ONE_SIZE_MAX
               ? write_row(cells, row, input)
               : add_by_merging(cells, row, size, capacity, input);
}

/* Makes a narrow row a wide one in `room`. Returns false if it is malformed. */
static bool widen(const struct cells *cells, sill_bytes *row, uint8_t room[WIDENED_ROW_SIZE_MAX])
{
    if (cells_are_narrow(cells, row->size)) {
        *row = (sill_bytes){room, narrow_row_widen(cells, row->data, room)};
    }
    return row->size != SILL_COMBINE_FAILED;
}

/* Returns the size of the merge of any two rows and, if that is within `capacity`, writes it to
 * `to`, which is where `earlier` lies. */
OUT_OF_LINE size_t merge_as_wide(const struct cells *cells, sill_bytes earlier, sill_bytes later,
                                 uint8_t *to, size_t capacity)
{
    uint8_t rooms[2][WIDENED_ROW_SIZE_MAX];
    if (!widen(cells, &earlier, rooms[0]) || !widen(cells, &later, rooms[1])) {
        return SILL_COMBINE_FAILED;
    }
    if (to != NULL && earlier.data == to &&
        wide_row_merge_lined_up(cells, to, earlier.size, later)) {
        return earlier.size;
    }
    const size_t size = wide_row_merged_size(cells, earlier, later);
    if (to != NULL && size != SILL_COMBINE_FAILED && size <= capacity) {
        if (earlier.data != to) {
            bytes_copy(to, earlier);
        }
        wide_row_merge(cells, to, earlier.size, later.data);
    }
    return size;
}

OUT_OF_LINE size_t size_if_sound(const struct cells *cells, sill_bytes row)
{
    const uint8_t *starts[CELLS_MAX];
    return cells_locate(cells, row, starts) ? row.size : SILL_COMBINE_FAILED;
}

static inline bool merge_stays_narrow(const struct cells *cells, sill_bytes earlier,
                                      sill_bytes later)
{
    return cells_are_narrow(cells, earlier.size) && later.size == earlier.size &&
           narrow_row_can_merge(cells, earlier.data, later.data);
}

size_t cells_merged_size(const struct cells *cells, sill_bytes earlier, sill_bytes later)
{
    if (earlier.size == 0 || later.size == 0) {
        return size_if_sound(cells, earlier.size == 0 ? later : earlier);
    }
    return merge_stays_narrow(cells, earlier, later)
               ? earlier.size
               : merge_as_wide(cells, earlier, later, NULL, 0);
}

size_t cells_merge(const struct cells *cells, uint8_t *row, size_t size, size_t capacity,
                   sill_bytes later)
{
    const sill_bytes earlier = {row, size};
    if (merge_stays_narrow(cells, earlier, later)) {
        narrow_row_merge(cells, row, later.data);
        return size;
    }
    if (size > 0 && later.size > 0) {
        return merge_as_wide(cells, earlier, later, row, capacity);
    }
    const size_t merged = cells_merged_size(cells, earlier, later);
    if (size == 0 && merged != SILL_COMBINE_FAILED && merged <= capacity) {
        bytes_copy(row, later);
    }
    return merged;
}
