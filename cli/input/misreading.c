#include "misreading.h"

#include <inttypes.h>

#include "names.h"

static bool has_wanted_names(struct table *table)
{
    const struct header *header = &table->header;
    return !table->is_json && header->wanted_count > 0 &&
           header_likeness(header, &table->record).found == header->wanted_count;
}

static enum outcome refuse_header(const struct table *table)
{
    return FAIL(FAILURE,
                "%s, line %" PRIu64 ": a header with other columns than the first; give each "
                "table as an input of its own or, if there is only one, give --header-line",
                table->label, table->record.start.line);
}

enum outcome misreading_check_faulty(struct table *table)
{
    return has_wanted_names(table) ? refuse_header(table) : SUCCESS;
}

static bool is_a_name(const struct header *header, struct slice text)
{
    for (size_t i = 0; i < header->column_count; i++) {
        if (names_match(text, header->names[i])) {
            return true;
        }
    }
    return false;
}

static bool has_only_names(struct table *table)
{
    struct record *record = &table->record;
    for (size_t i = 0; i < record->field_count; i++) {
        if (!is_a_name(&table->header, record_text(record, &record->fields[i]))) {
            return false;
        }
    }
    return true;
}

/* A value that equals the name of its own column is only a value. */
static bool has_moved_names(struct table *table)
{
    const struct header *header = &table->header;
    const struct field *first = &table->record.fields[header->fields[0]];
    return has_wanted_names(table) &&
           !names_match(record_text(&table->record, first), header->wanted[0]);
}

enum outcome misreading_check_untimed(struct table *table, bool is_first_row)
{
    if (table->is_json || table->query->header_line > 0 || table->header.wanted_count == 0 ||
        table->header.column_count == 1) {
        return SUCCESS;
    }
    const bool is_header =
        is_first_row ? has_moved_names(table) : has_only_names(table) && has_wanted_names(table);
    return is_header ? refuse_header(table) : SUCCESS;
}

enum outcome misreading_check_line_breaks(const struct table *table)
{
    const char separator = table->dialect.separator;
    if (table->is_json || table->query->quotes != QUOTES_LIKELY ||
        (separator != '\t' && separator != '|')) {
        return SUCCESS;
    }
    for (struct slice lines = table->record.bytes; lines.size > 0;) {
        const struct slice line = slice_split(&lines, '\n');
        size_t field_count = 1;
        for (size_t i = 0; i < line.size; i++) {
            field_count += line.data[i] == separator;
        }
        if (field_count != table->header.column_count) {
            return SUCCESS;
        }
    }
    return FAIL(FAILURE,
                "%s, line %" PRIu64 ": a quote joins lines that would each do as a row; say "
                "whether quotes enclose fields with --quotes double or none",
                table->label, table->record.start.line);
}
