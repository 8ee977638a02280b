#include "table.h"

#include <inttypes.h>

#include "common/escape.h"
#include "query/local_number.h"

#define WHOLE_RECORD UINT32_MAX

static const char wrong_field_count[] = "has the wrong number of fields";

void table_open(struct table *table, const struct query *query, struct source *source,
                const char *label, bool is_pipe)
{
    *table = (struct table){.query = query, .label = label, .is_pipe = is_pipe};
    buffer_open(&table->buffer, source, label, query->encoding);
    header_init(&table->header, query);
    table->record.keeps_bytes = query->encoding != NULL;
    table->json.paths =
        (struct json_paths){.wanted = table->header.wanted, .count = table->header.wanted_count};
}

void table_close(struct table *table)
{
    json_paths_free(&table->json.paths);
    header_free(&table->header);
    record_free(&table->record);
    buffer_close(&table->buffer);
}

void table_presume_habits(struct table *table)
{
    const struct query *query = table->query;
    /* Spreadsheets separate by semicolons just where the decimal mark is a comma. */
    const bool has_semicolons = !table->is_json && table->dialect.separator == ';';
    const int presumed = has_semicolons ? MARK_UNKNOWN : MARK_LIKELY_POINT;
    memset(table->habits.decimal_marks, query->decimal_mark != 0 ? query->decimal_mark : presumed,
           query->value_count);
    table->habits.date_order = time_format_order(&query->time_rules);
}

enum outcome table_move_to(struct table *table, struct place place)
{
    table->json.is_inside_array = table->json.has_arrays;
    return buffer_move_to(&table->buffer, place);
}

static struct fault check_json_fields(const struct table *table)
{
    const struct record *record = &table->record;
    if (query_has_time(table->query) && (record->fields[0].spelling == SPELLING_ABSENT ||
                                         record->fields[0].spelling == SPELLING_NULL)) {
        return (struct fault){"the record has no time", 0, false};
    }
    for (uint32_t i = 0; i < record->field_count; i++) {
        if (record->fields[i].spelling == SPELLING_NESTED) {
            return (struct fault){
                "it is an object or an array; name a field in it, as in a.b or a.0", i, false};
        }
        if (record->fields[i].spelling == SPELLING_REPEATED) {
            return (struct fault){"the record has this field twice", i, false};
        }
    }
    return (struct fault){0};
}

bool table_sees_spare_separator(const struct table *table)
{
    const struct record *record = &table->record;
    return !table->is_json && record->field_count == table->header.column_count + 1 &&
           slice_trim(record->fields[record->field_count - 1].bytes).size == 0;
}

struct fault table_check_fields(const struct table *table)
{
    if (table->is_json) {
        return check_json_fields(table);
    }
    const size_t found = table->record.field_count;
    const size_t expected = table->header.column_count;
    if (table->habits.has_spare_separators && table_sees_spare_separator(table)) {
        return (struct fault){0};
    }
    if (table->habits.has_spare_separators && found == expected) {
        return (struct fault){
            "the row has one field fewer than the first, which ends in a separator",
            (uint32_t)found, false};
    }
    return (struct fault){found != expected ? wrong_field_count : NULL,
                          (uint32_t)(found < expected ? found : expected), false};
}

struct fault table_read_local_number(struct table *table, size_t column, sill_value *value)
{
    const uint32_t index = table->header.value_fields[column];
    const struct field *field = &table->record.fields[index];
    if (field->spelling == SPELLING_JSON_NUMBER) {
        return (struct fault){number_parse(field->bytes, value), index, true};
    }
    table->last_number_column = column;
    char *mark = &table->habits.decimal_marks[column];
    const char before = *mark;
    const char *problem = local_number_read(record_text(&table->record, field), mark, value);
    table->has_new_habits |= *mark != before;
    return (struct fault){problem, index, true};
}

bool fault_is_doubt(struct fault fault)
{
    return fault.problem == date_needs_order || fault.problem == number_needs_mark;
}

/* DOS ends a file with Ctrl-Z, and a crash may leave zeros there. */
static bool is_padding(struct slice text)
{
    while (text.size > 0 &&
           (text.data[text.size - 1] == '\x1A' || text.data[text.size - 1] == '\0')) {
        text.size--;
    }
    return slice_trim(text).size == 0;
}

static bool is_blank(const struct record *record)
{
    for (size_t i = 0; i < record->field_count; i++) {
        if (!is_padding(record->fields[i].bytes)) {
            return false;
        }
    }
    /* Two quotes alone are the only way to write a row of one empty field. */
    return record->field_count > 1 || memchr(record->bytes.data, '"', record->bytes.size) == NULL;
}

bool table_is_filler(struct table *table)
{
    if (table->is_json) {
        return false;
    }
    /* In a list of words, one may well equal the name of the list. */
    const bool could_be_header = table->header.column_count > 1 || query_has_time(table->query);
    return is_blank(&table->record) ||
           (could_be_header && header_is_repeated_by(&table->header, &table->record));
}

struct fault table_malformation(const struct table *table)
{
    const struct record *record = &table->record;
    return (struct fault){record->problem,
                          table->is_json ? WHOLE_RECORD : (uint32_t)record->field_count - 1, false};
}

static void describe_position(const struct table *table, size_t field, struct text *out)
{
    const struct record *record = &table->record;
    const struct header *header = &table->header;
    uint64_t line = record->start.line;
    uint64_t column = field + 1;
    if (table->is_json) {
        const char *at =
            field == WHOLE_RECORD ? record->problem_at : record->fields[field].bytes.data;
        json_locate(record, at, &line, &column);
    }
    text_printf(out, "%s, line %" PRIu64 ", column %" PRIu64, table->label, line, column);
    if (field < (table->is_json ? header->wanted_count : header->column_count)) {
        const struct slice name = table->is_json ? header->wanted[field] : header->names[field];
        text_printf(out, " (%s)", excerpt_of(name).string);
    }
    text_add(out, slice_of(": "));
}

void table_describe(struct table *table, struct fault fault, struct text *out)
{
    struct record *record = &table->record;
    describe_position(table, fault.field, out);
    if (fault.problem == wrong_field_count) {
        const size_t count = table->header.column_count;
        text_printf(out, "the row has %zu field%s, but the header has %zu%s", record->field_count,
                    plural(record->field_count), count,
                    count == 1 ? "; check --separator and --header-line" : "");
        return;
    }
    if (fault.is_of_text) {
        text_printf(out, "%s ",
                    excerpt_of(record_text(record, &record->fields[fault.field])).string);
    }
    text_add(out, slice_of(fault.problem));
}

enum outcome table_refuse(struct table *table, struct fault fault, const char *advice)
{
    struct text message = {0};
    table_describe(table, fault, &message);
    report("%s%s", text_string(&message), advice);
    text_free(&message);
    return FAILURE;
}
