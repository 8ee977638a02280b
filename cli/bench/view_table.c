/* A sweep for a terminal. */
#include "summary.h"
#include "views.h"

enum {
    LINE_WIDTH = 100,
    HEADING_ROWS = 2,
};

static void add_settings(struct text *out, const struct sweep *sweep)
{
    struct setting settings[SETTINGS_MAX];
    const size_t count = summary_settings(sweep, settings);
    size_t line_start = out->size;
    text_printf(out, "%s:", sweep->plan.workload.name);
    for (size_t i = 0; i < count; i++) {
        const size_t size = strlen(settings[i].name) + strlen(settings[i].value.string) + 3;
        if (out->size - line_start + size > LINE_WIDTH) {
            line_start = out->size;
            text_printf(out, "\n ");
        }
        text_printf(out, " %s %s%c", settings[i].name, settings[i].value.string,
                    i + 1 < count ? ',' : '\n');
    }
}

static struct label cell_at(const struct sweep *sweep, size_t row, const struct column *column)
{
    if (row >= HEADING_ROWS) {
        return summary_cell(sweep, row - HEADING_ROWS, column);
    }
    struct label label = {0};
    strncat(label.string, row == 0 ? column->heading : column->unit, sizeof label.string - 1);
    return label;
}

void view_as_table(struct text *out, const struct sweep *sweep)
{
    const size_t rows = HEADING_ROWS + sweep->run_count;
    int widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        for (size_t row = 0; row < rows; row++) {
            const int width = (int)strlen(cell_at(sweep, row, &summary_columns[i]).string);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    add_settings(out, sweep);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            text_printf(out, "%s%*s", i == 0 ? "\n" : "  ", widths[i],
                        cell_at(sweep, row, &summary_columns[i]).string);
        }
    }
    text_printf(out, "\n\n");
    summary_add_conditions(out, sweep);
}
