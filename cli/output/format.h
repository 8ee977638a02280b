/* Rows of cells, in each of the formats of --format.
 *
 * A row's bytes depend on its own cells alone, never on the rows around it. That is what lets a
 * resumed run go on in the middle of a file, so even a table has columns of fixed width. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

#include "common/text.h"

enum format {
    FORMAT_CSV,
    FORMAT_JSONL,
    FORMAT_TABLE,
    FORMAT_EXCEL,
};
#define FORMAT_NAMES "csv jsonl table excel"

const char *format_name(enum format format);

struct column {
    struct text name;
    struct text lead; /* What stands before each of its cells. */
    bool is_numeric;
    size_t left; /* Its place in a table. */
    size_t right;
};

/* Start with only the first three set, add the columns, and end with sheet_free(). */
struct sheet {
    enum format format;
    bool is_for_terminal;
    struct text *out;

    struct column *columns;
    size_t column_count;
    size_t next_column;
    size_t cell_start; /* In `out`. */
    size_t row_width;  /* So far, in a table. */
    struct text scratch;
};

/* `width` is what its cells usually need in a table. */
void sheet_add_column(struct sheet *sheet, struct slice name, size_t width, bool is_numeric);
void sheet_free(struct sheet *sheet);

void sheet_add_header(struct sheet *sheet);

/* Each adds the row's next cell. Any bytes; ASCII that no format needs to escape; a JSON array or
 * object; nothing. */
void sheet_add_text(struct sheet *sheet, struct slice text);
void sheet_add_word(struct sheet *sheet, struct slice word);
void sheet_add_json(struct sheet *sheet, struct slice json);
void sheet_add_null(struct sheet *sheet);

void sheet_align_cell(struct sheet *sheet);

/* Between these two, add a number, true or false to `out`. */
static inline void sheet_begin_cell(struct sheet *sheet)
{
    text_add(sheet->out, text_slice(&sheet->columns[sheet->next_column++].lead));
    sheet->cell_start = sheet->out->size;
}

static inline void sheet_end_cell(struct sheet *sheet)
{
    if (sheet->format == FORMAT_TABLE) {
        sheet_align_cell(sheet);
    }
}

static inline void sheet_end_row(struct sheet *sheet)
{
    if (sheet->format == FORMAT_JSONL) {
        text_add_char(sheet->out, '}');
    }
    text_add_char(sheet->out, '\n');
    sheet->next_column = 0;
    sheet->row_width = 0;
}

#endif
