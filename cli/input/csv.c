#include "csv.h"

#include <stdlib.h>

#include "marks.h"

enum {
    READ_SIZE = 256 * 1024,
    RECORD_SIZE_MAX = 16 * 1024 * 1024,
    FIELDS_MAX = 65536,
    /* This many line feeds follow the buffer's bytes, so that scans need not look for its end. */
    GUARD_SIZE = MARKS_BLOCK_SIZE,
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static void place_guard(struct text *buffer)
{
    memset(text_reserve(buffer, GUARD_SIZE), '\n', GUARD_SIZE);
}

void csv_open(struct csv *csv, struct source *source, const char *label)
{
    *csv = (struct csv){.source = source, .label = label, .place = CSV_START};
    place_guard(&csv->buffer);
}

void csv_close(struct csv *csv)
{
    free(csv->fields);
    text_free(&csv->buffer);
    text_free(&csv->unquoted);
}

/* Returns the comma or line feed that ends the field, and takes the marks up to that. */
static inline const char *scan_bare_field(const char *start, struct marks *marks,
                                          struct csv_field *field)
{
    const char *stop = marks_take(marks);
    while (*stop == '"') {
        stop = marks_take(marks);
    }
    const bool ends_in_return = *stop == '\n' && stop > start && stop[-1] == '\r';
    *field = (struct csv_field){{start, (size_t)(stop - start) - ends_in_return}, false};
    return stop;
}

/* The same, but it returns whatever follows the closing quote, or `end` if there is none yet. */
static inline const char *scan_quoted_field(const char *end, struct marks *marks,
                                            struct csv_field *field, uint64_t *line_breaks)
{
    *field = (struct csv_field){{marks_take(marks) + 1, 0}, false};
    for (const char *at = marks_take(marks); at < end; at = marks_take(marks)) {
        *line_breaks += *at == '\n';
        if (*at != '"') {
            continue;
        }
        (void)marks_take(marks); /* A second quote or, in a sound record, the end of the field. */
        if (at[1] != '"') {
            field->bytes.size = (size_t)(at - field->bytes.data);
            return at[1] == '\r' && at[2] == '\n' ? at + 2 : at + 1;
        }
        field->has_doubled_quotes = true;
    }
    return end;
}

static enum csv_step malformed(struct csv *csv, const char *problem)
{
    csv->problem = problem;
    return CSV_MALFORMED;
}

static bool grow_fields(struct csv *csv)
{
    if (csv->field_capacity == FIELDS_MAX) {
        return false;
    }
    csv->field_capacity = csv->field_capacity > 0 ? 2 * csv->field_capacity : 16;
    csv->fields = reallocate(csv->fields, csv->field_capacity, sizeof *csv->fields);
    return true;
}

static void pass_over(struct csv *csv, size_t size, uint64_t lines)
{
    csv->parsed += size;
    csv->place.offset += size;
    csv->place.line += lines;
}

/* At the end of the source every line has its line feed, so only a quote can be left open. */
static enum csv_step explain_unfinished_record(struct csv *csv)
{
    const size_t size = csv->buffer.size - csv->parsed;
    if (size > RECORD_SIZE_MAX) {
        return malformed(csv, "the record is over 16 MiB; is a closing quote missing?");
    }
    if (!source_has_ended(csv->source)) {
        return CSV_NEEDS_BYTES;
    }
    return size == 0 ? CSV_END : malformed(csv, "the quote that opens this field is never closed");
}

static enum csv_step scan_record(struct csv *csv)
{
    const char *const start = csv->buffer.data + csv->parsed;
    const char *const end = csv->buffer.data + csv->buffer.size;
    uint64_t line_breaks = 1;
    csv->record_line = csv->place.line;
    struct marks marks = marks_from(start);
    size_t count = 0;
    for (const char *at = start;; at++) {
        if (count == csv->field_capacity && !grow_fields(csv)) {
            return malformed(csv, "the record has over 65536 fields");
        }
        struct csv_field *field = &csv->fields[count++];
        csv->field_count = count;
        at = *at == '"' ? scan_quoted_field(end, &marks, field, &line_breaks)
                        : scan_bare_field(at, &marks, field);
        if (*at == ',') {
            continue;
        }
        if (at == end || at - start > RECORD_SIZE_MAX) {
            return explain_unfinished_record(csv);
        }
        if (*at != '\n') {
            return malformed(csv, "text follows the closing quote; double a quote that is data");
        }
        csv->record = (struct slice){start, (size_t)(at + 1 - start)};
        pass_over(csv, csv->record.size, line_breaks);
        return CSV_RECORD;
    }
}

enum csv_step csv_next(struct csv *csv)
{
    const size_t mark_size = sizeof byte_order_mark - 1;
    if (csv->place.offset == 0 && memcmp(csv->buffer.data, byte_order_mark, mark_size) == 0) {
        pass_over(csv, mark_size, 0);
    }
    for (;;) {
        const char *at = csv->buffer.data + csv->parsed;
        const size_t blank_size = at[0] == '\r' ? 2 : 1;
        if (at[blank_size - 1] != '\n' || csv->parsed + blank_size > csv->buffer.size) {
            return scan_record(csv);
        }
        pass_over(csv, blank_size, 1);
    }
}

enum outcome csv_fill(struct csv *csv, bool *grew)
{
    struct text *buffer = &csv->buffer;
    if (csv->parsed > 0) {
        buffer->size -= csv->parsed;
        memmove(buffer->data, buffer->data + csv->parsed, buffer->size);
        csv->parsed = 0;
        /* What a huge record took goes back, to leave room under the memory limit. */
        text_shrink(buffer, 4 * READ_SIZE);
    }
    /* An unfinished record is scanned again from its start. Letting a long one grow by half before
     * each new try keeps the total linear. */
    const size_t size_before = buffer->size;
    const size_t size_wanted = size_before < READ_SIZE ? 0 : size_before + size_before / 2;
    size_t size = 0;
    do {
        TRY(source_read(csv->source, text_reserve(buffer, READ_SIZE), READ_SIZE, &size));
        buffer->size += size;
    } while (size > 0 && buffer->size < size_wanted && buffer->size <= RECORD_SIZE_MAX);

    if (source_has_ended(csv->source) && buffer->size > 0 &&
        buffer->data[buffer->size - 1] != '\n') {
        text_add_char(buffer, '\n');
    }
    place_guard(buffer);
    *grew = buffer->size > size_before;
    return SUCCESS;
}

enum outcome csv_skip_to(struct csv *csv, struct csv_place place)
{
    if (place.offset <= csv->place.offset) {
        return SUCCESS;
    }
    const uint64_t distance = place.offset - csv->place.offset;
    const size_t buffered = csv->buffer.size - csv->parsed;
    csv->parsed += distance < buffered ? distance : buffered;
    csv->place = place;
    return distance > buffered ? source_skip(csv->source, distance - buffered) : SUCCESS;
}

struct slice csv_undouble_quotes(struct csv *csv, struct slice bytes)
{
    csv->unquoted.size = 0;
    for (size_t i = 0; i < bytes.size; i += bytes.data[i] == '"' ? 2 : 1) {
        text_add_char(&csv->unquoted, bytes.data[i]);
    }
    return text_slice(&csv->unquoted);
}
