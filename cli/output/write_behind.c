#include "write_behind.h"

enum {
    HUGE_PAGE_BYTES = 320 * 1024
};

static enum outcome write_pages(void *context)
{
    struct write_behind *behind = context;
    for (size_t slot = 0; relay_await_work(&behind->relay, &slot);) {
        const sill_pane_page *page = &behind->pages[slot];
        TRY(results_write(behind->results, page->panes, page->count));
        relay_release(&behind->relay);
    }
    return SUCCESS;
}

bool write_behind_start(struct write_behind *behind, struct results *results)
{
    *behind = (struct write_behind){
        .results = results,
        .relay = {.slot_count = WRITE_BEHIND_PAGES, .work = write_pages, .context = behind},
    };
    return relay_start(&behind->relay);
}

enum outcome write_behind_finish(struct write_behind *behind)
{
    const enum outcome outcome = relay_finish(&behind->relay);
    for (size_t i = 0; i < WRITE_BEHIND_PAGES; i++) {
        sill_pane_page_free(&behind->pages[i]);
    }
    return outcome;
}

sill_pane_page *write_behind_page(struct write_behind *behind)
{
    size_t slot = 0;
    return relay_await_room(&behind->relay, &slot) ? &behind->pages[slot] : NULL;
}

static bool is_huge(const sill_pane_page *page)
{
    size_t bytes = 0;
    for (size_t i = 0; i < page->count; i++) {
        bytes += page->panes[i].key.size + page->panes[i].result.size;
    }
    return bytes > HUGE_PAGE_BYTES;
}

void write_behind_pass(struct write_behind *behind, sill_pane_page *page)
{
    /* A ring of huge pages would pass the memory limit. */
    const bool must_drain = is_huge(page);
    relay_pass(&behind->relay);
    if (must_drain && relay_drain(&behind->relay)) {
        sill_pane_page_free(page);
    }
}
