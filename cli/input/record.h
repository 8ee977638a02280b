/* One row as a parser found it: fields that point into the buffer, still in their format's dress.
 */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "buffer.h"

enum {
    FIELD_TEXT_SIZE_MAX = 1024 * 1024
};

/* What came of asking a parser for the next record. */
enum step {
    STEP_RECORD,
    STEP_NEEDS_BYTES,
    STEP_END,
    STEP_MALFORMED, /* The record has its bytes and a problem, and reading can go on after it. */
    STEP_REFUSED,   /* It has a problem, past which nothing can be read. */
};

enum spelling {
    SPELLING_PLAIN,
    SPELLING_JSON_NUMBER,
    SPELLING_NULL, /* This and the next have no bytes. */
    SPELLING_ABSENT,
    SPELLING_QUOTED, /* With doubled quotes or line breaks inside. */
    SPELLING_BACKSLASHES,
    SPELLING_NESTED,   /* An object or array. */
    SPELLING_REPEATED, /* The object has its name twice. */
};

struct field {
    struct slice bytes; /* Without the enclosing quotes. */
    enum spelling spelling;
};

/* Starts from all zeros and ends with record_free(). */
struct record {
    struct slice bytes; /* As read, with the line ending if it has one. Valid until a fill. */
    struct place start;
    struct field *fields;
    size_t field_count;
    size_t field_capacity;
    const char *problem;
    const char *problem_at; /* In JSON. In CSV the problem is in the last of the fields. */

    bool keeps_bytes; /* Otherwise a field that is not UTF-8 is read as Windows-1252. */
    bool has_met_1252;
    bool has_crlf; /* The input ends its lines so, and then a quoted line break is read as LF. */
    struct text scratch;
};

void record_free(struct record *record);

struct slice record_rewrite(struct record *record, const struct field *field);

static inline bool is_ascii(struct slice bytes)
{
    char bits = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = (char)(bits | bytes.data[i]);
    }
    return (bits & 0x80) == 0;
}

/* What a field says, in UTF-8, valid until the next call. If that is over FIELD_TEXT_SIZE_MAX, the
 * result is too, but may lack the end. */
static inline struct slice record_text(struct record *record, const struct field *field)
{
    return field->spelling < SPELLING_QUOTED && is_ascii(field->bytes)
               ? field->bytes
               : record_rewrite(record, field);
}

#endif
