#include "inquiry.h"

#include "query/local_number.h"

/* A second row from 2099 must not vouch for the first, nor a few stragglers deny a real gap. */
enum {
    SCORE_TO_ACCEPT = 2,
    SCORE_TO_REJECT = -4,
    VOTES_MAX = 16,
    ROWS_HEARD_MAX = 64
};

/* A row whose last field is empty also ends in a separator, if a stray one has moved its fields. */
enum {
    SPARE_SEPARATORS_TO_ACCEPT = 2
};

void inquiry_open(struct inquiry *inquiry, struct table *table)
{
    inquiry->origin = table->record.start;
    buffer_hold(&table->buffer, inquiry->origin);
}

/* 1, -1, or 0 for a row without a time. It teaches the table nothing. */
static int vote_in_order(const struct inquiry *inquiry, struct table *table, enum date_order order,
                         const char **problem)
{
    const enum date_order known = table->habits.date_order;
    int64_t time_us = 0;
    table->habits.date_order = order;
    *problem = table_read_time(table, &time_us).problem;
    table->habits.date_order = known;
    if (*problem != NULL) {
        return 0;
    }
    return inquiry->time_us - time_us > table->query->max_skew_us ? -1 : 1;
}

static void hear_vote(struct inquiry *inquiry, struct table *table)
{
    const char *problem = NULL;
    int vote = vote_in_order(inquiry, table, inquiry->order, &problem);
    if (problem == date_needs_order) {
        vote = (vote_in_order(inquiry, table, ORDER_DAY_FIRST, &problem) +
                vote_in_order(inquiry, table, ORDER_MONTH_FIRST, &problem)) /
               2;
    }
    inquiry->rows_heard++;
    inquiry->votes += vote != 0;
    inquiry->score += vote;
    inquiry->is_settled = inquiry->score >= SCORE_TO_ACCEPT || inquiry->score <= SCORE_TO_REJECT ||
                          inquiry->votes == VOTES_MAX;
    inquiry->is_out_of_reach = inquiry->rows_heard == ROWS_HEARD_MAX;
}

static void hear_row_end(struct inquiry *inquiry, struct table *table)
{
    if (!table_is_filler(table)) {
        inquiry->votes++;
        inquiry->score += table_sees_spare_separator(table);
        inquiry->is_settled =
            inquiry->score < inquiry->votes || inquiry->score == SPARE_SEPARATORS_TO_ACCEPT;
    }
}

static bool is_bad(struct fault fault)
{
    return fault.problem != NULL && !fault_is_doubt(fault);
}

/* Whether its time and its numbers can be read. It teaches the table nothing. */
static bool is_sound_row(struct table *table)
{
    const struct query *query = table->query;
    const struct habits known = table->habits;
    int64_t time_us = 0;
    bool is_sound = !query_has_time(query) || !is_bad(table_read_time(table, &time_us));
    for (size_t i = 0; i < query->value_count && is_sound; i++) {
        sill_value value;
        is_sound = query->value_columns[i].form != FORM_NUMBER ||
                   !is_bad(table_read_local_number(table, i, &value));
    }
    table->habits = known;
    return is_sound;
}

/* A bad row, such as a total, is no guide to how the others are written. */
static void hear_date_order(struct inquiry *inquiry, struct table *table)
{
    int64_t time_us = 0;
    (void)table_read_time(table, &time_us);
    inquiry->is_settled = table->habits.date_order != ORDER_UNKNOWN && is_sound_row(table);
    if (!inquiry->is_settled) {
        table->habits.date_order = ORDER_UNKNOWN;
    }
}

static void hear_decimal_mark(struct inquiry *inquiry, struct table *table)
{
    char *mark = &table->habits.decimal_marks[inquiry->column];
    const char known = *mark;
    sill_value value;
    (void)table_read_local_number(table, inquiry->column, &value);
    inquiry->is_settled = (*mark == MARK_POINT || *mark == MARK_COMMA) && is_sound_row(table);
    if (!inquiry->is_settled) {
        *mark = known;
    }
}

static void hear_record(struct inquiry *inquiry, struct table *table)
{
    if (inquiry->question == QUESTION_SPARE_SEPARATOR) {
        hear_row_end(inquiry, table);
    } else if (table_check(table).problem != NULL) {
        return;
    } else if (inquiry->question == QUESTION_SKEW) {
        hear_vote(inquiry, table);
    } else if (inquiry->question == QUESTION_DATE_ORDER) {
        hear_date_order(inquiry, table);
    } else {
        hear_decimal_mark(inquiry, table);
    }
}

bool inquiry_pursue(struct inquiry *inquiry, struct table *table)
{
    const struct buffer *buffer = &table->buffer;
    const bool is_bounded = table->is_pipe || inquiry->question == QUESTION_SKEW;
    while (!inquiry->is_settled && !inquiry->is_out_of_reach) {
        const enum step step = table_next(table);
        if (step == STEP_END) {
            break;
        }
        const uint64_t reach = step == STEP_NEEDS_BYTES
                                   ? buffer_held_size(buffer)
                                   : buffer->place.offset - inquiry->origin.offset;
        if (step == STEP_REFUSED || (is_bounded && reach >= HELD_SIZE_MAX)) {
            inquiry->is_out_of_reach = true;
        } else if (step == STEP_NEEDS_BYTES) {
            return false;
        } else if (step == STEP_RECORD) {
            hear_record(inquiry, table);
        }
    }
    return true;
}

bool inquiry_finds_it_lone(const struct inquiry *inquiry)
{
    if (inquiry->votes == 0) {
        return !inquiry->is_first && !inquiry->is_out_of_reach;
    }
    return inquiry->score < 0;
}

bool inquiry_finds_separators_spare(const struct inquiry *inquiry)
{
    return inquiry->votes > 0 && inquiry->score == inquiry->votes;
}
