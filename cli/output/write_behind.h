/* Formats and writes pages of panes on a helper thread, while the windows fire the next ones. */
#ifndef CLI_WRITE_BEHIND_H
#define CLI_WRITE_BEHIND_H

#include "common/relay.h"
#include "results.h"

enum {
    WRITE_BEHIND_PAGES = 8
};

struct write_behind {
    struct results *results;
    struct relay relay;
    sill_pane_page pages[WRITE_BEHIND_PAGES];
};

/* The helper has `results` and their output until write_behind_finish(). No signal reaches it, so
 * the output must be one that never waits for a reader. Returns false if there is no thread to be
 * had. */
bool write_behind_start(struct write_behind *behind, struct results *results);
/* Returns once every page that was passed has been added to the output. */
enum outcome write_behind_finish(struct write_behind *behind);

/* A page to fill and then pass, or NULL once a write has failed. */
sill_pane_page *write_behind_page(struct write_behind *behind);
void write_behind_pass(struct write_behind *behind, sill_pane_page *page);

#endif
