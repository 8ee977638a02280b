/* The ways of showing a survey, and what those for people have in common. */
#ifndef CLI_LOOK_VIEWS_H
#define CLI_LOOK_VIEWS_H

#include "survey.h"

/* These write to standard output, piece by piece. */
enum outcome survey_print_text(const struct survey *survey);
enum outcome survey_print_json(const struct survey *survey);
enum outcome survey_print_prometheus(const struct survey *survey);

/* One HTML page. */
void survey_add_page(const struct survey *survey, struct text *page);

/* Why the store is as large as it is: sentences of escaped text, each on a line. */
void survey_add_findings(const struct survey *survey, struct text *out);

/* "2 checkpoints, 1 key group", and so on. */
void survey_add_outline(const struct survey *survey, struct text *out);

/* The three parts of the folder's bytes. */
struct disk_part {
    char name[64];
    uint64_t bytes;
};
enum {
    DISK_PARTS = 3
};
void survey_split_disk(const struct survey *survey, struct disk_part parts[DISK_PARTS]);

/* The tables that hold anything, the largest on disk first, and then NULL. The caller frees it. */
const struct table_survey **survey_tables_by_size(const struct survey *survey);

/* "replace, buckets of 1h, purged before ...". */
void table_add_traits(const struct table_survey *table, struct text *out);
/* What a timeline of the table shows, if its bins have that width. */
void table_add_timeline_title(const struct table_survey *table, int64_t width, struct text *out);

/* Escaped, and cut to about that many columns. */
void large_key_add_label(const struct large_key *key, size_t columns, struct text *out);
void table_add_label(const struct table_survey *table, size_t columns, struct text *out);

static inline double share_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

#endif
