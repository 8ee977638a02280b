/* Tells from the start of an input how it is laid out: as JSON, or as CSV with some separator and
 * a header on some line.
 *
 * The header is the first line that has all the query's columns, so no guess is made about the rest
 * of the file. What is found depends only on the text, and so is found again after a crash. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include "table.h"

/* A line read with one separator. */
struct candidate {
    struct place place;
    char separator; /* 0 if there is no candidate. */
    struct likeness likeness;
    size_t field_count;
};

/* Starts from all zeros. */
struct layout_search {
    char separator;        /* If a line such as sep=; gave one. */
    size_t title_count;    /* Lines passed over that were not blank. */
    size_t widest;         /* The most filled fields among them. */
    struct candidate best; /* Among them, to say what is missing. */
    bool has_waited;       /* For the caller to set: no better line is likely to come. */
};

/* Sets `step` to STEP_NEEDS_BYTES, and is then called again after a fill; to STEP_END for an input
 * with nothing in it; or to STEP_RECORD once the table is ready for its rows. */
enum outcome layout_find(struct table *table, struct layout_search *search, enum step *step);

#endif
