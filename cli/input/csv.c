#include "csv.h"

#include "marks.h"

enum {
    FIELDS_MAX = 65536
};

_Static_assert((int)GUARD_SIZE >= (int)MARKS_BLOCK_SIZE, "a block may start at the guard");

/* Returns the separator or line feed that ends the field, and takes the marks up to that. */
static inline const char *scan_bare_field(const char *start, struct marks *marks,
                                          struct field *field)
{
    const char *stop = marks_take(marks);
    while (*stop == '"') {
        stop = marks_take(marks);
    }
    *field = (struct field){{start, (size_t)(stop - start)}, SPELLING_PLAIN};
    if (*stop == '\n') {
        field->bytes = slice_without_line_ending(field->bytes);
    }
    return stop;
}

/* The line feed, if a line ends at `at`; else `at` itself. */
static inline const char *past_returns(const char *at)
{
    const char *feed = at;
    while (*feed == '\r') {
        feed++;
    }
    return *feed == '\n' ? feed : at;
}

/* The same, but it returns whatever follows the closing quote, or `end` if there is none yet. */
static inline const char *scan_quoted_field(const char *end, struct marks *marks,
                                            struct field *field, uint64_t *line_breaks)
{
    *field = (struct field){{marks_take(marks) + 1, 0}, SPELLING_PLAIN};
    for (const char *at = marks_take(marks); at < end; at = marks_take(marks)) {
        if (*at == '\n') {
            ++*line_breaks;
            field->spelling = SPELLING_QUOTED;
        }
        if (*at != '"') {
            continue;
        }
        (void)marks_take(marks); /* A second quote or, in a sound record, the end of the field. */
        if (at[1] != '"') {
            field->bytes.size = (size_t)(at - field->bytes.data);
            return past_returns(at + 1);
        }
        field->spelling = SPELLING_QUOTED;
    }
    return end;
}

static inline const char *after_spaces(const char *at)
{
    while (*at == ' ') {
        at++;
    }
    return at;
}

static inline const char *scan_padded_field(const char *start, const char *end, bool has_quotes,
                                            struct marks *marks, struct field *field,
                                            uint64_t *line_breaks)
{
    start = after_spaces(start);
    if (has_quotes && *start == '"') {
        return past_returns(after_spaces(scan_quoted_field(end, marks, field, line_breaks)));
    }
    const char *stop = scan_bare_field(start, marks, field);
    field->bytes = slice_trim(field->bytes);
    return stop;
}

static enum step reject(struct buffer *buffer, struct record *record, const char *problem)
{
    record->bytes = buffer_next_line(buffer);
    record->problem = problem;
    const size_t size = record->bytes.size > 0 ? record->bytes.size : buffer_rest(buffer).size;
    if (size > RECORD_SIZE_MAX) {
        record->problem = "the record is over 16 MiB";
        return STEP_REFUSED;
    }
    if (record->bytes.size == 0) {
        return STEP_NEEDS_BYTES;
    }
    buffer_pass(buffer, record->bytes.size, 1);
    return STEP_MALFORMED;
}

static bool grow_fields(struct record *record)
{
    if (record->field_capacity == FIELDS_MAX) {
        return false;
    }
    record->field_capacity = record->field_capacity > 0 ? 2 * record->field_capacity : 16;
    record->fields = reallocate(record->fields, record->field_capacity, sizeof *record->fields);
    return true;
}

/* At the end of the text every line has its line feed, so only a quote can be left open. */
static enum step explain_unfinished_record(struct buffer *buffer, struct record *record)
{
    const size_t size = buffer_rest(buffer).size;
    if (size > RECORD_SIZE_MAX) {
        record->problem = "the record is over 16 MiB; is a closing quote missing?";
        return STEP_REFUSED;
    }
    if (!buffer->has_ended) {
        return STEP_NEEDS_BYTES;
    }
    return size == 0 ? STEP_END
                     : reject(buffer, record, "the quote that opens this field is never closed");
}

/* Most fields have no quote and end at a separator. This takes a run of those, but leaves room for
 * one more field, and returns where that starts. */
static inline const char *scan_simple_fields(const char *at, char separator, struct marks *marks,
                                             struct record *record, size_t *count)
{
    struct field *field = record->fields + *count;
    const struct field *const last = record->fields + record->field_capacity - 1;
    for (const char *stop = NULL; field < last && *(stop = marks_peek(marks)) == separator;) {
        marks_drop(marks);
        *field++ = (struct field){{at, (size_t)(stop - at)}, SPELLING_PLAIN};
        at = stop + 1;
    }
    *count = (size_t)(field - record->fields);
    return at;
}

/* Inlined, so that the usual dialect pays nothing for the padded one. */
__attribute__((always_inline)) static inline enum step scan_record(struct buffer *buffer,
                                                                   char separator, bool is_padded,
                                                                   bool has_quotes,
                                                                   struct record *record)
{
    const char *const start = buffer->data + buffer->parsed;
    const char *const end = buffer->data + buffer->size;
    uint64_t line_breaks = 1;
    record->start = buffer->place;
    struct marks marks = marks_from(start, marks_word_of(separator));
    size_t count = 0;
    for (const char *at = start;; at++) {
        if (count == record->field_capacity && !grow_fields(record)) {
            return reject(buffer, record, "the record has over 65536 fields");
        }
        if (!is_padded && *at != '"') {
            at = scan_simple_fields(at, separator, &marks, record, &count);
        }
        struct field *field = &record->fields[count++];
        record->field_count = count;
        if (is_padded) {
            at = scan_padded_field(at, end, has_quotes, &marks, field, &line_breaks);
        } else {
            at = *at == '"' && has_quotes ? scan_quoted_field(end, &marks, field, &line_breaks)
                                          : scan_bare_field(at, &marks, field);
        }
        if (*at == separator) {
            continue;
        }
        if (at == end || at - start > RECORD_SIZE_MAX) {
            return explain_unfinished_record(buffer, record);
        }
        if (*at != '\n') {
            return reject(buffer, record,
                          "text follows the closing quote; double a quote that is data, or give "
                          "--quotes none");
        }
        record->bytes = (struct slice){start, (size_t)(at + 1 - start)};
        buffer_pass(buffer, record->bytes.size, line_breaks);
        return STEP_RECORD;
    }
}

enum step csv_next(struct buffer *buffer, struct dialect dialect, struct record *record)
{
    for (;;) {
        const char *at = buffer->data + buffer->parsed;
        const size_t blank_size = (size_t)(past_returns(at) - at) + 1;
        if (at[blank_size - 1] != '\n' || buffer->parsed + blank_size > buffer->size) {
            break;
        }
        buffer_pass(buffer, blank_size, 1);
    }
    return dialect.is_padded
               ? scan_record(buffer, dialect.separator, true, dialect.has_quotes, record)
               : scan_record(buffer, dialect.separator, false, dialect.has_quotes, record);
}
