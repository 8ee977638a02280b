/* Reads on past a row that cannot be judged alone, and then comes back to it.
 *
 * The answer depends only on the text, never on how it arrives. A file is searched to its end for
 * a habit. A pipe, whose rows must be kept meanwhile, is searched for HELD_SIZE_MAX bytes. */
#ifndef CLI_INQUIRY_H
#define CLI_INQUIRY_H

#include "table.h"

enum question {
    QUESTION_NONE,
    QUESTION_DATE_ORDER,
    QUESTION_DECIMAL_MARK,
    QUESTION_SPARE_SEPARATOR, /* Do the next rows end in one too? */
    QUESTION_SKEW,            /* Is the row alone in being so far ahead? */
};

/* Set the question and what belongs to it, and leave the rest zero. */
struct inquiry {
    enum question question;
    size_t column;         /* For the decimal mark: among the query's values. */
    int64_t time_us;       /* For skew: of the row. */
    enum date_order order; /* For skew: as known, with what the row itself shows. */
    bool is_first;         /* For skew: no row has been accepted before it. */

    struct place origin;
    bool is_settled;
    bool is_out_of_reach;
    int rows_heard;
    int votes;
    int score; /* Rows that keep up with it, less those that stay far behind. */
};

/* Begins at the table's last record. */
void inquiry_open(struct inquiry *inquiry, struct table *table);

/* Reads on. Returns false if it needs a fill first. Then move the table back to the origin. */
bool inquiry_pursue(struct inquiry *inquiry, struct table *table);

/* The verdicts on skew and on a spare separator, from the rows heard so far. */
bool inquiry_finds_it_lone(const struct inquiry *inquiry);
bool inquiry_finds_separators_spare(const struct inquiry *inquiry);

#endif
