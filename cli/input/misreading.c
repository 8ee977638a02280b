#include "misreading.h"

#include <inttypes.h>

#include "common/escape.h"
#include "names.h"
#include "query/local_number.h"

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

static enum outcome check_untimed_row(struct table *table, bool is_first_row)
{
    if (table->is_json || table->query->header_line > 0 || table->header.wanted_count == 0 ||
        table->header.column_count == 1) {
        return SUCCESS;
    }
    const bool is_header =
        is_first_row ? has_moved_names(table) : has_only_names(table) && has_wanted_names(table);
    return is_header ? refuse_header(table) : SUCCESS;
}

enum outcome misreading_look_for_header(struct table *table, bool is_first_row, bool *is_filler)
{
    *is_filler = table_is_filler(table);
    if (!*is_filler) {
        return table_check(table).problem == NULL ? check_untimed_row(table, is_first_row)
                                                  : SUCCESS;
    }
    if (!table->has_told_of_repeats && header_is_repeated_by(&table->header, &table->record)) {
        table->has_told_of_repeats = true;
        report("%s, line %" PRIu64 " repeats the header, and such lines are not counted",
               table->label, table->record.start.line);
    }
    return SUCCESS;
}

enum outcome misreading_check_returns(const struct table *table, struct slice bytes)
{
    while (bytes.size > 0) {
        const struct slice line = slice_without_line_ending(slice_split(&bytes, '\n'));
        if (memchr(line.data, '\r', line.size) != NULL) {
            return FAIL(
                FAILURE,
                "%s, line %" PRIu64
                ": some lines end in CR and some in LF; make them alike, as tr '\\r' '\\n' does",
                table->label, table->record.start.line);
        }
    }
    return SUCCESS;
}

enum outcome misreading_check_lone_field(const struct table *table)
{
    const struct record *record = &table->record;
    const bool is_bare = !table->is_json && record->fields[0].bytes.data == record->bytes.data;
    return is_bare ? misreading_check_returns(table, record->fields[0].bytes) : SUCCESS;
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
        if (field_count != table->header.column_count + table->habits.has_spare_separators) {
            return SUCCESS;
        }
    }
    return FAIL(FAILURE,
                "%s, line %" PRIu64 ": a quote joins lines that would each do as a row; say "
                "whether quotes enclose fields with --quotes double or none",
                table->label, table->record.start.line);
}

void misreading_tell_of_encoding(struct table *table)
{
    if (table->record.has_met_1252 && !table->has_told_of_1252) {
        table->has_told_of_1252 = true;
        report("%s is not UTF-8, so it is read as Windows-1252; --encoding names another",
               table->label);
    }
}

void misreading_tell_of_points(struct table *table)
{
    const struct query *query = table->query;
    const bool was_told = table->has_told_of_points;
    for (size_t i = 0; i < query->value_count && !was_told; i++) {
        if (table->habits.decimal_marks[i] == MARK_PRESUMED_POINT) {
            table->has_told_of_points = true;
            report("warning: %s, column %s: the likes of 1.234 are taken to have a decimal point, "
                   "though no row shows it; if those are thousands give --decimal comma, and else "
                   "--decimal point",
                   table->label, excerpt_of(query->value_columns[i].name).string);
        }
    }
}
