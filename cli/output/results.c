#include "results.h"

#include "common/escape.h"
#include "input/csv.h"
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

static void add_text_field(struct results *results, struct slice field)
{
    if (results->output->is_terminal) {
        results->escaped.size = 0;
        escape_for_terminal(&results->escaped, field);
        field = text_slice(&results->escaped);
    }
    csv_add_field(&results->output->pending, field);
}

void results_write_header(struct results *results)
{
    const struct query *query = results->query;
    struct text *out = &results->output->pending;
    for (size_t i = 0; i < query->key_count; i++) {
        add_text_field(results, query->key_columns[i]);
        text_add_char(out, ',');
    }
    text_add(out, slice_of("window_start,window_end"));
    for (size_t i = 0; i < query->measure_count; i++) {
        results->column.size = 0;
        query_add_measure_name(query, i, '_', &results->column);
        text_add_char(out, ',');
        add_text_field(results, text_slice(&results->column));
    }
    text_add(out, slice_of(windows_fire_again(query) ? ",pane,timing,retraction\n" : "\n"));
}

/* The global window has no bounds to show. */
static struct slice bounds_of(struct results *results, const sill_pane *pane)
{
    if (results->query->window_kind == SILL_WINDOW_GLOBAL) {
        return slice_of(",");
    }
    if (results->bounds.size == 0 || pane->start != results->start || pane->end != results->end) {
        results->start = pane->start;
        results->end = pane->end;
        results->bounds.size = 0;
        timestamp_add(&results->bounds, pane->start);
        text_add_char(&results->bounds, ',');
        timestamp_add(&results->bounds, pane->end);
    }
    return text_slice(&results->bounds);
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

/* `whole` is the pane's result, of which `result` is the part for one measure. */
static void add_result(struct results *results, const sill_measure *measure, sill_bytes whole,
                       const sill_result *result)
{
    struct text *out = &results->output->pending;
    const struct value_column *column = &results->query->value_columns[measure->column];
    const bool is_an_input = measure->kind == SILL_MEASURE_MIN || measure->kind == SILL_MEASURE_MAX;
    switch (result->type) {
    case SILL_VALUE_INTEGER:
        number_add_wide(out, result->high, result->integer);
        break;
    case SILL_VALUE_REAL:
        (is_an_input ? number_add_exact : number_add_rounded)(out, result->real);
        break;
    case SILL_VALUE_BYTES:
        add_text_field(results, text_of(column, whole, result));
        break;
    case SILL_VALUE_LIST:
    case SILL_VALUE_HITTERS:
        results->column.size = 0;
        (result->type == SILL_VALUE_LIST ? format_list : format_top)(&results->column, column,
                                                                     whole, result);
        add_text_field(results, text_slice(&results->column));
        break;
    default: /* An aggregate of nothing is empty. */
        break;
    }
}

static void add_row(struct results *results, const sill_pane *pane)
{
    const struct query *query = results->query;
    struct text *out = &results->output->pending;
    struct slice key = {pane->key.data, pane->key.size};
    for (size_t i = 0; i < query->key_count; i++) {
        add_text_field(results, key_take_column(&key, i + 1 == query->key_count, &results->column));
        text_add_char(out, ',');
    }
    text_add(out, bounds_of(results, pane));
    const sill_result *values = pane->result.data;
    for (size_t i = 0; i < query->measure_count; i++) {
        text_add_char(out, ',');
        add_result(results, &query->measures[i], pane->result, &values[i]);
    }
    if (windows_fire_again(query)) {
        text_add_char(out, ',');
        number_add_padded(out, pane->index, 1);
        text_add_char(out, ',');
        text_add(out, slice_of(timing_names[pane->timing]));
        text_add(out, slice_of(pane->flags & SILL_PANE_RETRACTION ? ",true" : ",false"));
    }
    text_add_char(out, '\n');
}

enum outcome results_write(struct results *results, const sill_pane *panes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_row(results, &panes[i]);
        TRY(output_flush_if_full(results->output));
    }
    return SUCCESS;
}

void results_free(struct results *results)
{
    text_free(&results->bounds);
    text_free(&results->column);
    text_free(&results->escaped);
}
