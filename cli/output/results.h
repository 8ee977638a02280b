/* Panes as rows of CSV. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "output.h"
#include "query/query.h"

/* Start with only `query` and `output` set, and end with results_free(). */
struct results {
    const struct query *query;
    struct output *output;

    /* Panes come window by window, so each window's bounds are formatted once. */
    int64_t start;
    int64_t end;
    struct text bounds;

    struct text column;
    struct text escaped;
};

void results_write_header(struct results *results);
enum outcome results_write(struct results *results, const sill_pane *panes, size_t count);
void results_free(struct results *results);

#endif
