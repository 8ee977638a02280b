/* Panes as rows of the output. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "format.h"
#include "output.h"
#include "query/query.h"

/* Start with only the first three set, and end with results_free(). */
struct results {
    const struct query *query;
    struct output *output;
    enum format format;

    struct sheet sheet; /* Laid out on first use, once the output is open. */

    /* Panes come window by window, so each window's bounds are formatted once. */
    int64_t times[2];
    struct text bounds[2];

    struct text column;
};

void results_write_header(struct results *results);
enum outcome results_write(struct results *results, const sill_pane *panes, size_t count);
/* Instead of both, and with only `query` set: adds the aggregates of one result as a JSON object.
 */
void results_add_object(struct results *results, sill_bytes result, struct text *out);
void results_free(struct results *results);

#endif
