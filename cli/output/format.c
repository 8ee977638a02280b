#include "format.h"

#include <stdlib.h>

#include "common/escape.h"

enum {
    TABLE_GAP = 2
};

const char *format_name(enum format format)
{
    static const char *const names[] = {"csv", "jsonl", "table", "excel"};
    return names[format];
}

static bool has_column(const struct sheet *sheet, struct slice name)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (slice_equal(text_slice(&sheet->columns[i].name), name)) {
            return true;
        }
    }
    return false;
}

/* Of two members with one name, most readers of JSON would silently keep only one. */
static void name_as_member(const struct sheet *sheet, struct column *column)
{
    const size_t size = column->name.size;
    for (size_t twin = 2; has_column(sheet, text_slice(&column->name)); twin++) {
        column->name.size = size;
        text_printf(&column->name, "_%zu", twin);
    }
    text_add_char(&column->lead, sheet->column_count == 0 ? '{' : ',');
    escape_for_json(&column->lead, text_slice(&column->name));
    text_add_char(&column->lead, ':');
}

void sheet_add_column(struct sheet *sheet, struct slice name, size_t width, bool is_numeric)
{
    const size_t count = sheet->column_count;
    struct column column = {.is_numeric = is_numeric};
    text_add(&column.name, name);
    column.left = count > 0 ? sheet->columns[count - 1].right + TABLE_GAP : 0;
    column.right = column.left + (display_width(name) > width ? display_width(name) : width);
    if (sheet->format == FORMAT_JSONL) {
        name_as_member(sheet, &column);
    } else if (sheet->format != FORMAT_TABLE && count > 0) {
        text_add_char(&column.lead, ',');
    }
    sheet->columns = reallocate(sheet->columns, count + 1, sizeof column);
    sheet->columns[sheet->column_count++] = column;
}

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        text_free(&sheet->columns[i].name);
        text_free(&sheet->columns[i].lead);
    }
    free(sheet->columns);
    text_free(&sheet->scratch);
}

void sheet_add_header(struct sheet *sheet)
{
    if (sheet->format == FORMAT_JSONL) {
        return;
    }
    if (sheet->format == FORMAT_EXCEL && !sheet->is_for_terminal) {
        text_add(sheet->out, slice_of("\xEF\xBB\xBF")); /* Or Excel does not take it for UTF-8. */
    }
    for (size_t i = 0; i < sheet->column_count; i++) {
        sheet_add_text(sheet, text_slice(&sheet->columns[i].name));
    }
    sheet_end_row(sheet);
}

/* A cell that is too wide pushes the next ones aside only as far as their padding cannot give. */
void sheet_align_cell(struct sheet *sheet)
{
    struct text *out = sheet->out;
    const size_t size = out->size - sheet->cell_start;
    if (size == 0) {
        return;
    }
    const struct column *column = &sheet->columns[sheet->next_column - 1];
    const size_t width = display_width((struct slice){out->data + sheet->cell_start, size});
    const bool floats = column->is_numeric && column->left + width < column->right;
    const size_t wanted = floats ? column->right - width : column->left;
    const size_t nearest = sheet->row_width > 0 ? sheet->row_width + TABLE_GAP : 0;
    const size_t padding = (wanted > nearest ? wanted : nearest) - sheet->row_width;
    char *cell = text_reserve(out, padding) - size;
    memmove(cell + padding, cell, size);
    memset(cell, ' ', padding);
    out->size += padding;
    sheet->row_width += padding + width;
}

static void add_quoted(struct text *out, struct slice field)
{
    text_add_char(out, '"');
    for (size_t i = 0; i < field.size; i++) {
        if (field.data[i] == '"') {
            text_add_char(out, '"');
        }
        text_add_char(out, field.data[i]);
    }
    text_add_char(out, '"');
}

/* Quotes the field also if it has one of the two other separators, which may be commas again. */
static inline void add_field(struct text *out, struct slice field, char second, char third)
{
    bool needs_quotes = false;
    for (size_t i = 0; i < field.size; i++) {
        const char c = field.data[i];
        needs_quotes |=
            (c == ',') | (c == '"') | (c == '\n') | (c == '\r') | (c == second) | (c == third);
    }
    (needs_quotes ? add_quoted : text_add)(out, field);
}

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

/* Some spreadsheets skip blanks and quotes, and Japanese ones also take the full-width signs. */
static bool starts_formula(struct slice text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    size_t at = 0;
    while (at < text.size && (is_blank(text.data[at]) || text.data[at] == '"')) {
        at++;
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const size_t size = strlen(signs[i]);
        if (size <= text.size - at && memcmp(text.data + at, signs[i], size) == 0) {
            return true;
        }
    }
    return false;
}

/* Where the list separator is a semicolon, Excel ignores quotes that follow a comma. So a cell can
 * also start after a semicolon or a line break inside the text. */
static void disarm(struct text *out, struct slice text)
{
    const bool starts_with_control = text.size > 0 && text.data[0] != ' ' && is_blank(text.data[0]);
    if (starts_with_control || starts_formula(text)) {
        text_add_char(out, '\'');
    }
    bool is_covered = true; /* The last look ahead has seen what follows. */
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        text_add_char(out, c);
        is_covered = is_covered && (is_blank(c) || c == '"');
        if (!is_covered && (c == ';' || c == '\n' || c == '\r')) {
            is_covered = true;
            if (starts_formula((struct slice){text.data + i + 1, text.size - i - 1})) {
                text_add_char(out, '\'');
            }
        }
    }
}

static void add_csv_text(struct sheet *sheet, struct slice text)
{
    struct text escaped = {0};
    if (sheet->is_for_terminal) {
        escape_for_terminal(&escaped, text);
        text = text_slice(&escaped);
    }
    if (sheet->format == FORMAT_EXCEL) {
        sheet->scratch.size = 0;
        disarm(&sheet->scratch, text);
        add_field(sheet->out, text_slice(&sheet->scratch), ';', '\t');
    } else {
        add_field(sheet->out, text, ',', ',');
    }
    text_free(&escaped);
}

void sheet_add_text(struct sheet *sheet, struct slice text)
{
    sheet_begin_cell(sheet);
    if (sheet->format == FORMAT_CSV && !sheet->is_for_terminal) {
        add_field(sheet->out, text, ',', ',');
    } else if (sheet->format == FORMAT_JSONL) {
        escape_for_json(sheet->out, text);
    } else if (sheet->format == FORMAT_TABLE) {
        escape_for_terminal(sheet->out, text);
        sheet_align_cell(sheet);
    } else {
        add_csv_text(sheet, text);
    }
}

void sheet_add_word(struct sheet *sheet, struct slice word)
{
    sheet_begin_cell(sheet);
    if (sheet->format == FORMAT_JSONL) {
        text_add_char(sheet->out, '"');
        text_add(sheet->out, word);
        text_add_char(sheet->out, '"');
    } else {
        text_add(sheet->out, word);
    }
    sheet_end_cell(sheet);
}

void sheet_add_json(struct sheet *sheet, struct slice json)
{
    if (sheet->format != FORMAT_JSONL) {
        sheet_add_text(sheet, json);
        return;
    }
    sheet_begin_cell(sheet);
    text_add(sheet->out, json);
}

void sheet_add_null(struct sheet *sheet)
{
    sheet_begin_cell(sheet);
    if (sheet->format == FORMAT_JSONL) {
        text_add(sheet->out, slice_of("null"));
    }
}
