#include "results.h"

#include <math.h>

#include "common/escape.h"

#include "query/key.h"
#include "query/number.h"

static const char *const timing_names[] = {
    [SILL_TIMING_EARLY] = "early",
    [SILL_TIMING_ON_TIME] = "on_time",
    [SILL_TIMING_LATE] = "late",
};

static bool windows_fire_again(const struct query *query)
{
    return query->lateness_us > 0 || query_fires_early(query);
}

/* Of columns in a table. */
enum {
    TEXT_WIDTH = 12,
    TIME_WIDTH = 20,
    COUNT_WIDTH = 8,
    FRACTION_WIDTH = 17
};

static void add_measure_column(struct results *results, size_t index)
{
    const uint32_t kind = results->query->measures[index].kind;
    const bool is_text = kind == SILL_MEASURE_FIRST || kind == SILL_MEASURE_LAST ||
                         kind == SILL_MEASURE_TOP || kind == SILL_MEASURE_LIST;
    const bool is_count = kind == SILL_MEASURE_COUNT || kind == SILL_MEASURE_DISTINCT;
    const bool is_fraction =
        kind == SILL_MEASURE_MEAN || kind == SILL_MEASURE_VARIANCE || kind == SILL_MEASURE_STDDEV;
    results->column.size = 0;
    query_add_measure_name(results->query, index, '_', &results->column);
    sheet_add_column(&results->sheet, text_slice(&results->column),
                     is_count      ? COUNT_WIDTH
                     : is_fraction ? FRACTION_WIDTH
                                   : TEXT_WIDTH,
                     !is_text);
}

static void lay_out(struct results *results)
{
    const struct query *query = results->query;
    struct sheet *sheet = &results->sheet;
    if (sheet->column_count > 0) {
        return;
    }
    *sheet = (struct sheet){.format = results->format,
                            .is_for_terminal = results->output->is_terminal,
                            .out = &results->output->pending};
    for (size_t i = 0; i < query->key_count; i++) {
        sheet_add_column(sheet, query->key_columns[i], TEXT_WIDTH, false);
    }
    const size_t time_width = query->window_kind == SILL_WINDOW_GLOBAL ? 0 : TIME_WIDTH;
    sheet_add_column(sheet, slice_of("window_start"), time_width, false);
    sheet_add_column(sheet, slice_of("window_end"), time_width, false);
    for (size_t i = 0; i < query->measure_count; i++) {
        add_measure_column(results, i);
    }
    if (windows_fire_again(query)) {
        sheet_add_column(sheet, slice_of("pane"), 0, true);
        sheet_add_column(sheet, slice_of("timing"), strlen("on_time"), false);
        sheet_add_column(sheet, slice_of("retraction"), 0, false);
    }
}

void results_write_header(struct results *results)
{
    lay_out(results);
    sheet_add_header(&results->sheet);
}

/* The global window has no bounds to show. */
static inline void add_bound(struct results *results, size_t index, int64_t time)
{
    struct text *bound = &results->bounds[index];
    if (results->query->window_kind == SILL_WINDOW_GLOBAL) {
        sheet_add_null(&results->sheet);
        return;
    }
    if (bound->size == 0 || time != results->times[index]) {
        results->times[index] = time;
        bound->size = 0;
        timestamp_add(bound, time);
    }
    sheet_add_word(&results->sheet, text_slice(bound));
}

static struct slice text_of(const struct value_column *column, sill_bytes whole,
                            const sill_result *result)
{
    return value_text(column, (struct slice){sill_result_data(whole, result), result->size});
}

/* A JSON array of the values. */
static void format_list(struct text *out, const struct value_column *column, sill_bytes whole,
                        const sill_result *list)
{
    const sill_result *items = sill_result_data(whole, list);
    text_add_char(out, '[');
    for (size_t i = 0; i < list->size; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        escape_for_json(out, text_of(column, whole, &items[i]));
    }
    text_add_char(out, ']');
}

/* A JSON object of the values and their counts. */
static void format_top(struct text *out, const struct value_column *column, sill_bytes whole,
                       const sill_result *top)
{
    const sill_hitter *hitters = sill_result_data(whole, top);
    text_add_char(out, '{');
    for (size_t i = 0; i < top->size; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        escape_for_json(out, text_of(column, whole, &hitters[i].value));
        text_add_char(out, ':');
        number_add_padded(out, hitters[i].count, 1);
    }
    text_add_char(out, '}');
}

static void add_number(struct sheet *sheet, const sill_measure *measure, const sill_result *result)
{
    const bool is_an_input = measure->kind == SILL_MEASURE_MIN || measure->kind == SILL_MEASURE_MAX;
    /* JSON has no number for a sum that has overflowed, and null would say that there was none. */
    if (result->type == SILL_VALUE_REAL && !isfinite(result->real)) {
        sheet_add_word(sheet, slice_of(isnan(result->real) ? "nan"
                                       : result->real < 0  ? "-inf"
                                                           : "inf"));
        return;
    }
    sheet_begin_cell(sheet);
    if (result->type == SILL_VALUE_INTEGER) {
        number_add_wide(sheet->out, result->high, result->integer);
    } else {
        (is_an_input ? number_add_exact : number_add_rounded)(sheet->out, result->real);
    }
    sheet_end_cell(sheet);
}

/* `whole` is the pane's result, of which `result` is the part for one measure. */
static void add_result(struct results *results, const sill_measure *measure, sill_bytes whole,
                       const sill_result *result)
{
    const struct value_column *column = &results->query->value_columns[measure->column];
    switch (result->type) {
    case SILL_VALUE_INTEGER:
    case SILL_VALUE_REAL:
        add_number(&results->sheet, measure, result);
        break;
    case SILL_VALUE_BYTES:
        sheet_add_text(&results->sheet, text_of(column, whole, result));
        break;
    case SILL_VALUE_LIST:
    case SILL_VALUE_HITTERS:
        results->column.size = 0;
        (result->type == SILL_VALUE_LIST ? format_list : format_top)(&results->column, column,
                                                                     whole, result);
        sheet_add_json(&results->sheet, text_slice(&results->column));
        break;
    default: /* An aggregate of nothing. */
        sheet_add_null(&results->sheet);
        break;
    }
}

static void add_firing(struct sheet *sheet, const sill_pane *pane)
{
    sheet_begin_cell(sheet);
    number_add_padded(sheet->out, pane->index, 1);
    sheet_end_cell(sheet);
    sheet_add_word(sheet, slice_of(timing_names[pane->timing]));
    sheet_begin_cell(sheet);
    text_add(sheet->out, slice_of(json_boolean(pane->flags & SILL_PANE_RETRACTION)));
    sheet_end_cell(sheet);
}

static void add_row(struct results *results, const sill_pane *pane)
{
    const struct query *query = results->query;
    struct sheet *sheet = &results->sheet;
    struct slice key = {pane->key.data, pane->key.size};
    for (size_t i = 0; i < query->key_count; i++) {
        sheet_add_text(sheet, key_take_column(&key, i + 1 == query->key_count, &results->column));
    }
    add_bound(results, 0, pane->start);
    add_bound(results, 1, pane->end);
    const sill_result *values = pane->result.data;
    for (size_t i = 0; i < query->measure_count; i++) {
        add_result(results, &query->measures[i], pane->result, &values[i]);
    }
    if (windows_fire_again(query)) {
        add_firing(sheet, pane);
    }
    sheet_end_row(sheet);
}

enum outcome results_write(struct results *results, const sill_pane *panes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lay_out(results);
        add_row(results, &panes[i]);
        TRY(output_flush_if_full(results->output));
    }
    return SUCCESS;
}

void results_add_object(struct results *results, sill_bytes result, struct text *out)
{
    const struct query *query = results->query;
    struct sheet *sheet = &results->sheet;
    sheet->format = FORMAT_JSONL;
    sheet->out = out;
    while (sheet->column_count < query->measure_count) {
        add_measure_column(results, sheet->column_count);
    }
    for (size_t i = 0; i < query->measure_count; i++) {
        add_result(results, &query->measures[i], result, (const sill_result *)result.data + i);
    }
    sheet_end_row(sheet);
    out->size--; /* The line is the caller's to end. */
}

void results_free(struct results *results)
{
    sheet_free(&results->sheet);
    text_free(&results->bounds[0]);
    text_free(&results->bounds[1]);
    text_free(&results->column);
}
