/* One input as rows of named fields, whatever its format. layout.h finds out which that is. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "csv.h"
#include "header.h"
#include "json.h"

/* What an input's rows have shown of how they are written. It only ever grows more certain. The
 * layout is found again after a crash, but this must be in the checkpoint. */
struct habits {
    enum date_order date_order;
    char decimal_marks[SILL_MEASURES_MAX]; /* For each value column, as in local_number.h. */
    bool has_spare_separators;             /* Every row ends in one that the header lacks. */
};

struct table {
    const struct query *query;
    const char *label;
    bool is_pipe;
    struct buffer buffer;
    struct record record; /* The last one. */
    struct header header;

    bool is_json;
    struct dialect dialect;
    struct json json;

    struct habits habits;
    size_t last_number_column; /* Of the last call to table_read_local_number(). */
    bool has_new_habits;       /* For the caller to clear. */

    /* Each guess is told only once. */
    bool has_told_of_1252;
    bool has_told_of_repeats;
    bool has_told_of_points;
};

/* What is wrong with the last record. It is small enough to be returned in registers. */
struct fault {
    const char *problem; /* NULL if nothing is. */
    uint32_t field;
    bool is_of_text; /* The problem ends a sentence that starts with the field's text. */
};

/* It borrows the arguments. */
void table_open(struct table *table, const struct query *query, struct source *source,
                const char *label, bool is_pipe);
void table_close(struct table *table);

/* Sets the habits that the options and the layout give. */
void table_presume_habits(struct table *table);

static inline enum step table_next(struct table *table)
{
    return table->is_json ? json_next(&table->buffer, &table->json, &table->record)
                          : csv_next(&table->buffer, table->dialect, &table->record);
}

/* Goes to the start or the end of a record, as buffer_move_to() does. */
enum outcome table_move_to(struct table *table, struct place place);

/* Whether the last record has the right fields. Nothing can be read from one that has not. */
struct fault table_check_fields(const struct table *table);

static inline struct fault table_check(const struct table *table)
{
    return !table->is_json && table->record.field_count == table->header.column_count &&
                   !table->habits.has_spare_separators
               ? (struct fault){0}
               : table_check_fields(table);
}

/* Whether the last record has one field more than the header, and that is empty. */
bool table_sees_spare_separator(const struct table *table);

/* These two read the last record, and may learn a habit from it. */
static inline struct fault table_read_time(struct table *table, int64_t *time_us)
{
    const uint32_t index = table->header.fields[0];
    const struct field *field = &table->record.fields[index];
    const enum date_order order = table->habits.date_order;
    const char *problem = timestamp_read(
        field->spelling == SPELLING_PLAIN ? field->bytes : record_text(&table->record, field),
        &table->query->time_rules, &table->habits.date_order, time_us);
    table->has_new_habits |= table->habits.date_order != order;
    return (struct fault){problem, index, true};
}

struct fault table_read_local_number(struct table *table, size_t column, sill_value *value);

/* Whether a fault is only that a habit is not known yet. */
bool fault_is_doubt(struct fault fault);

/* Whether the last record is no row: it is blank, or the header once more. */
bool table_is_filler(struct table *table);

/* A quick look that spares most rows table_is_filler(), and the checks for a header. */
static inline bool table_may_be_no_row(const struct table *table)
{
    if (table->is_json) {
        return false;
    }
    const struct slice first = table->record.fields[0].bytes;
    return !is_tidy(first) || (name_shape(first) & table->header.shapes) != 0;
}

/* The fault of a record for which table_next() gave STEP_MALFORMED or STEP_REFUSED. */
struct fault table_malformation(const struct table *table);

/* Adds a message with the file, the line and the column. */
void table_describe(struct table *table, struct fault fault, struct text *out);
/* Reports that message with `advice` after it, and fails. */
enum outcome table_refuse(struct table *table, struct fault fault, const char *advice);

#endif
