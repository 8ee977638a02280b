/* A page's bytes hold, for each pane, its result, its key, and padding to align the next result. */
#include "window/operator/panes.h"

#include "window/common/buffers.h"
#include "window/measures/accumulator.h"

enum {
    RESULT_ALIGNMENT = 8
};

void panes_clear(sill_pane_page *page)
{
    page->count = 0;
    page->more = 0;
    page->pane_memory.size = 0;
    page->byte_memory.size = 0;
}

sill_status panes_append(sill_pane_page *page, sill_pane pane, const sill_aggregate *aggregate,
                         sill_bytes accumulator, sill_error *error)
{
    sill_buffer *bytes = &page->byte_memory;
    const size_t start = bytes->size;
    TRY(accumulator_extract(aggregate, accumulator, bytes, error));
    pane.result.size = bytes->size - start;

    TRY(reserve_more(bytes, pane.key.size + RESULT_ALIGNMENT, error));
    bytes_copy(end_of(bytes), pane.key);
    bytes->size = size_round_up(bytes->size + pane.key.size, RESULT_ALIGNMENT);

    TRY(append_bytes(&page->pane_memory, (sill_bytes){&pane, sizeof pane}, error));
    page->count++;
    return SILL_OK;
}

sill_status panes_append_notice(sill_pane_page *page, sill_pane notice, sill_error *error)
{
    static const sill_aggregate no_aggregate = SILL_AGGREGATE_INIT;
    return panes_append(page, notice, &no_aggregate, (sill_bytes){0}, error);
}

void panes_seal(sill_pane_page *page, bool more)
{
    sill_pane *panes = page->pane_memory.data;
    const uint8_t *at = page->byte_memory.data;
    for (size_t i = 0; i < page->count; i++) {
        panes[i].result.data = at;
        panes[i].key.data = at + panes[i].result.size;
        at += size_round_up(panes[i].result.size + panes[i].key.size, RESULT_ALIGNMENT);
    }
    page->panes = panes;
    page->more = more;
}

void sill_pane_page_free(sill_pane_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->pane_memory);
        sill_buffer_free(&page->byte_memory);
        *page = (sill_pane_page){0};
    }
}
