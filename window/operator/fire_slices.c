/* Firing windows without tracks: scanning each that is due by key, and folding a key's slices. */
#include "window/common/damage.h"
#include "window/measures/accumulator.h"
#include "window/operator/late.h"
#include "window/operator/panes.h"

enum {
    ROWS_MAX = 4096
};

static struct owner owner_of_fold(const struct fold *fold)
{
    return (struct owner){bytes_of(&fold->key), fold->group};
}

static bool same_owner(struct owner a, struct owner b)
{
    return a.group == b.group && bytes_equal(a.key, b.key);
}

static sill_status emit(sill_windows *windows, struct owner owner, sill_bytes accumulator,
                        sill_pane_page *page, sill_error *error)
{
    const sill_pane pane = pane_of(&windows->grid, windows->progress->next_end, owner);
    return panes_append(page, pane, &windows->aggregate, accumulator, error);
}

static sill_status emit_given(sill_windows *windows, const sill_row *row, sill_pane_page *page,
                              sill_error *error)
{
    sill_pane pane = pane_of(&windows->grid, windows->progress->next_end, owner_of_row(row));
    if (row->address.field.size != sizeof pane.start) {
        return state_is_damaged("the start of a window", error);
    }
    pane.start = ordered_load(row->address.field.data);
    return panes_append(page, pane, &windows->aggregate, row->value, error);
}

static sill_status close_fold(sill_windows *windows, sill_pane_page *page, sill_error *error)
{
    struct fold *fold = &windows->progress->fold;
    if (!fold->open) {
        return SILL_OK;
    }
    fold->open = false;
    return emit(windows, owner_of_fold(fold), bytes_of(&fold->accumulator), page, error);
}

/* Adds at most one pane to the page. */
static sill_status take_row(sill_windows *windows, const sill_row *row, sill_pane_page *page,
                            sill_error *error)
{
    if (windows->rules.kind == SILL_WINDOW_GIVEN) {
        return emit_given(windows, row, page, error);
    }
    const struct owner owner = owner_of_row(row);
    if (!slices_are_shared(&windows->slices)) {
        return emit(windows, owner, row->value, page, error);
    }
    struct fold *fold = &windows->progress->fold;
    if (fold->open && same_owner(owner, owner_of_fold(fold))) {
        return accumulator_merge(&windows->aggregate, &fold->accumulator, row->value, error);
    }
    TRY(close_fold(windows, page, error));
    fold->open = true;
    fold->group = owner.group;
    TRY(assign_bytes(&fold->key, owner.key, error));
    return assign_bytes(&fold->accumulator, row->value, error);
}

/* Reads one page of the next window's rows, and moves on to another window after its last. */
static sill_status fire_on_time(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                                sill_error *error)
{
    struct progress *progress = windows->progress;
    const uint32_t room = (uint32_t)size_min(panes_max - page->count, ROWS_MAX);
    TRY(slices_scan(&windows->slices, progress->next_end, room, &progress->bookmark, &windows->rows,
                    error));
    for (size_t i = 0; i < windows->rows.count; i++) {
        TRY(take_row(windows, &windows->rows.rows[i], page, error));
    }
    if (windows->rows.more || (progress->fold.open && page->count == panes_max)) {
        return SILL_OK;
    }
    TRY(close_fold(windows, page, error));
    progress->bookmark.size = 0;
    return slices_next_window(&windows->slices, &progress->next_end, &windows->rows, error);
}

sill_status lane_fire_slices(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                             sill_error *error)
{
    /* A page that is half full ends, because filling the rest would take ever smaller scans. */
    const size_t half = panes_max - panes_max / 2;
    while (lane_is_firing(windows) && panes_have_room(page, half)) {
        TRY(progress_has_late_panes(windows->progress)
                ? late_fire(windows, page, error)
                : fire_on_time(windows, panes_max, page, error));
    }
    return SILL_OK;
}
