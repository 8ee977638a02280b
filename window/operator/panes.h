/* Filling the host's page of panes. Its bytes may move while it grows, so the panes point into them
 * only once it is sealed. */
#ifndef WINDOW_OPERATOR_PANES_H
#define WINDOW_OPERATOR_PANES_H

#include "window/common/owner.h"
#include "window/time/grid.h"

/* The key's on-time pane, without its result. */
static inline sill_pane pane_of(const struct grid *grid, int128 end, struct owner owner)
{
    return (sill_pane){.key = owner.key,
                       .start = grid_start(grid, end),
                       .end = time_clamp(end),
                       .group = owner.group,
                       .timing = SILL_TIMING_ON_TIME};
}

enum {
    PAGE_BYTES_MAX = 256 << 10
};

static inline bool panes_have_room(const sill_pane_page *page, size_t panes_max)
{
    return page->count < panes_max && page->byte_memory.size < PAGE_BYTES_MAX;
}

void panes_clear(sill_pane_page *page);
/* Copies the key of `pane`, and gives it the result of `accumulator`. */
sill_status panes_append(sill_pane_page *page, sill_pane pane, const sill_aggregate *aggregate,
                         sill_bytes accumulator, sill_error *error);
/* The same without a result. */
sill_status panes_append_notice(sill_pane_page *page, sill_pane notice, sill_error *error);
void panes_seal(sill_pane_page *page, bool more);

#endif
