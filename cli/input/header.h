/* The first record of an input, and where in it the query's columns stand. */
#ifndef CLI_HEADER_H
#define CLI_HEADER_H

#include "csv.h"
#include "query/query.h"

/* Starts from all zeros and ends with header_free(). */
struct header {
    size_t column_count; /* 0 until it has been read. */
    struct slice *names;
    struct text name_bytes;

    /* Field indexes, in the order of the query's own lists. */
    size_t time_field;
    size_t *key_fields;
    size_t *value_fields;
};

/* Takes the reader's last record as the header. A column that it lacks gives WRONG_USAGE. */
enum outcome header_bind(struct header *header, struct csv *csv, const struct query *query);
void header_free(struct header *header);

/* Reports a problem in the reader's last record, with its file, line and column. */
void header_report_field(const struct header *header, const struct csv *csv, size_t field,
                         const char *format, ...) PRINTF_LIKE(4);
#define FAIL_FIELD(...) (header_report_field(__VA_ARGS__), FAILURE)

#endif
