/* Splits CSV (RFC 4180, with LF or CRLF) into records, in place in one buffer.
 *
 * csv_next() never reads, and csv_fill() never parses. So the caller knows when reading might wait,
 * and can first hand on what it has. */
#ifndef CLI_CSV_H
#define CLI_CSV_H

#include "source.h"

/* Between two records. */
struct csv_place {
    uint64_t offset; /* In the unpacked bytes. */
    uint64_t line;   /* Of what follows, from 1. */
};
#define CSV_START ((struct csv_place){0, 1})

struct csv_field {
    struct slice bytes; /* Without the enclosing quotes. */
    bool has_doubled_quotes;
};

struct csv {
    struct source *source; /* Borrowed. */
    const char *label;

    /* The last record, valid until the next call. */
    struct slice record; /* As it was read, with its line ending. Valid until csv_fill(). */
    struct csv_field *fields;
    size_t field_count;
    uint64_t record_line;
    const char *problem; /* With CSV_MALFORMED: what is wrong in the last of the fields. */

    struct csv_place place; /* Of buffer.data[parsed]. */
    struct text buffer;
    size_t parsed;
    size_t field_capacity;
    struct text unquoted;
};

enum csv_step {
    CSV_RECORD,
    CSV_NEEDS_BYTES,
    CSV_END,
    CSV_MALFORMED
};

void csv_open(struct csv *csv, struct source *source, const char *label);
void csv_close(struct csv *csv);

/* Moves to the next record. Blank lines and a leading byte order mark are passed over. */
enum csv_step csv_next(struct csv *csv);

/* Call it after CSV_NEEDS_BYTES. `grew` is false if the source had nothing for now. */
enum outcome csv_fill(struct csv *csv, bool *grew);

/* Moves forward to a place that an earlier reading of the same file had reached. */
enum outcome csv_skip_to(struct csv *csv, struct csv_place place);

struct slice csv_undouble_quotes(struct csv *csv, struct slice bytes);

/* What a field of the last record says. Valid until the next call. */
static inline struct slice csv_text(struct csv *csv, size_t index)
{
    const struct csv_field *field = &csv->fields[index];
    return field->has_doubled_quotes ? csv_undouble_quotes(csv, field->bytes) : field->bytes;
}

#endif
