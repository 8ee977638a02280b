/* Checks one JSON value, and picks out the fields at a few paths on the way.
 *
 * It copies nothing and builds no tree, which is why no library does this: a record of 16 MiB has
 * to fit beside the rest of the command in 24 MiB, and a number must keep its digits. */
#ifndef CLI_JSON_SCAN_H
#define CLI_JSON_SCAN_H

#include "record.h"

enum {
    JSON_DEPTH_MAX = 128
};

/* A path is names and array indexes with dots between them. Letter case counts only to choose
 * between two members. Start with the first three set, and end with json_paths_free(). */
struct json_paths {
    const struct slice *wanted;
    size_t count;
    struct text *listing; /* If set, it gets some of the paths that there are, a line each. */

    bool *is_exact;
    struct text current;
};

void json_paths_free(struct json_paths *paths);

struct json_scan {
    const char *stop;    /* After the value, or at the problem. */
    const char *problem; /* NULL if there is none. At the end of the text, more may mend it. */
    bool is_too_deep;
    bool has_line_feeds;
};

/* A guard must follow `text`. The record gets one field for each wanted path. */
struct json_scan json_scan(struct slice text, struct json_paths *paths, struct record *record);

#endif
