#include "query.h"

#include <stdlib.h>

#include "escape.h"
#include "suggest.h"
#include "units.h"

static const char *const window_names[] = {
    [SILL_WINDOW_GLOBAL] = "global",
    [SILL_WINDOW_TUMBLING] = "tumbling",
    [SILL_WINDOW_SLIDING] = "sliding",
};

static const char *const measure_names[] = {
    [SILL_MEASURE_COUNT] = "count",   [SILL_MEASURE_SUM] = "sum",   [SILL_MEASURE_MIN] = "min",
    [SILL_MEASURE_MAX] = "max",       [SILL_MEASURE_MEAN] = "mean", [SILL_MEASURE_VARIANCE] = "var",
    [SILL_MEASURE_STDDEV] = "stddev",
};

static enum outcome find_name(const char *option, const char *const *names, size_t count,
                              struct slice name, uint32_t *index)
{
    struct suggestion suggestion = {.typed = name};
    for (*index = 0; *index < count; ++*index) {
        if (slice_is(name, names[*index])) {
            return SUCCESS;
        }
        suggestion_offer(&suggestion, slice_of(names[*index]));
    }
    struct text choices = {0};
    for (size_t i = 0; i < count; i++) {
        text_printf(&choices, "%s%s", i == 0 ? "choose from " : ", ", names[i]);
    }
    report("%s does not know %s%s", option, excerpt_of(name).string,
           suggestion_hint(&suggestion, "", text_string(&choices)).string);
    text_free(&choices);
    return WRONG_USAGE;
}

enum outcome query_set_keys(struct query *query, struct slice list)
{
    query->key_columns = allocate(list.size, sizeof *query->key_columns);
    while (list.data != NULL) {
        const struct slice name = slice_split(&list, ',');
        if (name.size == 0) {
            return FAIL(WRONG_USAGE, "--key needs column names with commas between them");
        }
        query->key_columns[query->key_count++] = name;
    }
    return SUCCESS;
}

static bool parse_length(struct slice text, int64_t *length_us)
{
    return text.size > 0 && duration_parse(text, length_us) && *length_us > 0;
}

enum outcome query_set_window(struct query *query, struct slice spec)
{
    struct slice lengths = spec;
    uint32_t kind = 0;
    TRY(find_name("--window", window_names, COUNT_OF(window_names), slice_split(&lengths, ':'),
                  &kind));
    query->window_kind = (sill_window_kind)kind;
    bool valid = lengths.data == NULL;
    if (kind == SILL_WINDOW_TUMBLING) {
        valid = parse_length(lengths, &query->size_us);
    } else if (kind == SILL_WINDOW_SLIDING) {
        const struct slice size = slice_split(&lengths, '/');
        valid = parse_length(size, &query->size_us) && parse_length(lengths, &query->slide_us);
    }
    if (!valid) {
        return FAIL(WRONG_USAGE,
                    "--window needs the likes of tumbling:1h, sliding:24h/6h or global, not %s",
                    excerpt_of(spec).string);
    }
    return SUCCESS;
}

static uint32_t value_column_index(struct query *query, struct slice name)
{
    for (uint32_t i = 0; i < query->value_count; i++) {
        if (slice_equal(query->value_columns[i], name)) {
            return i;
        }
    }
    query->value_columns[query->value_count] = name;
    return (uint32_t)query->value_count++;
}

static enum outcome add_measure(struct query *query, struct slice spec)
{
    if (query->measure_count == SILL_MEASURES_MAX) {
        return FAIL(WRONG_USAGE, "--agg takes at most %u aggregates", SILL_MEASURES_MAX);
    }
    sill_measure *measure = &query->measures[query->measure_count++];
    struct slice column = spec;
    TRY(find_name("--agg", measure_names, COUNT_OF(measure_names), slice_split(&column, ':'),
                  &measure->kind));
    if (measure->kind == SILL_MEASURE_COUNT) {
        return column.data == NULL
                   ? SUCCESS
                   : FAIL(WRONG_USAGE, "--agg count counts rows and takes no column");
    }
    if (column.size == 0) {
        const char *name = measure_names[measure->kind];
        return FAIL(WRONG_USAGE, "--agg %s needs a column, as in %s:price", name, name);
    }
    measure->column = value_column_index(query, column);
    return SUCCESS;
}

enum outcome query_set_measures(struct query *query, struct slice list)
{
    while (list.data != NULL) {
        TRY(add_measure(query, slice_split(&list, ',')));
    }
    return SUCCESS;
}

void query_free(struct query *query)
{
    free(query->key_columns);
}

void query_add_measure_name(const struct query *query, size_t index, char separator,
                            struct text *out)
{
    const sill_measure *measure = &query->measures[index];
    text_add(out, slice_of(measure_names[measure->kind]));
    if (measure->kind != SILL_MEASURE_COUNT) {
        text_add_char(out, separator);
        text_add(out, query->value_columns[measure->column]);
    }
}

/* Writes the line for an option whose value is not empty, and empties that for the next. */
static void describe_option(struct text *out, const char *option, struct text *value)
{
    if (value->size > 0) {
        text_printf(out, "%s ", option);
        escape_for_json(out, text_slice(value));
        text_add_char(out, '\n');
    }
    value->size = 0;
}

static void describe_columns(const struct query *query, struct text *out, struct text *value)
{
    text_add(value, query->time_column);
    describe_option(out, "--time", value);
    text_add(value, slice_of(time_format_name(query->time_format)));
    describe_option(out, "--time-format", value);
    for (size_t i = 0; i < query->key_count; i++) {
        text_add(value, slice_of(i > 0 ? "," : ""));
        text_add(value, query->key_columns[i]);
    }
    describe_option(out, "--key", value);
    for (size_t i = 0; i < query->measure_count; i++) {
        text_add(value, slice_of(i > 0 ? "," : ""));
        query_add_measure_name(query, i, ':', value);
    }
    describe_option(out, "--agg", value);
}

static void describe_windows(const struct query *query, struct text *out, struct text *value)
{
    text_add(value, slice_of(window_names[query->window_kind]));
    if (query->size_us > 0) {
        text_printf(value, ":%s", duration_label(query->size_us).string);
    }
    if (query->slide_us > 0) {
        text_printf(value, "/%s", duration_label(query->slide_us).string);
    }
    describe_option(out, "--window", value);
    if (query->has_delay) {
        text_printf(value, "%s", duration_label(query->delay_us).string);
    }
    describe_option(out, "--delay", value);
    text_printf(value, "%s", duration_label(query->lateness_us).string);
    describe_option(out, "--lateness", value);
}

void query_describe(const struct query *query, struct text *out)
{
    struct text value = {0};
    describe_columns(query, out, &value);
    describe_windows(query, out, &value);
    text_free(&value);
}
