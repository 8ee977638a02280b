#include "query.h"

#include <stdlib.h>

#include "common/escape.h"
#include "common/suggest.h"

const char *const window_names[] = {
    [SILL_WINDOW_GLOBAL] = "global",
    [SILL_WINDOW_TUMBLING] = "tumbling",
    [SILL_WINDOW_SLIDING] = "sliding",
    [SILL_WINDOW_SESSION] = "session",
};

const char *const mode_names[] = {
    [SILL_MODE_ACCUMULATING] = "accumulating",
    [SILL_MODE_DISCARDING] = "discarding",
    [SILL_MODE_RETRACTING] = "retracting",
};

const char *const unclear_times_names[] = {
    [UNCLEAR_TIMES_REFUSE] = "refuse",
    [UNCLEAR_TIMES_EARLIER] = "earlier",
    [UNCLEAR_TIMES_LATER] = "later",
};

static const char *const measure_names[] = {
    [SILL_MEASURE_COUNT] = "count",   [SILL_MEASURE_SUM] = "sum",
    [SILL_MEASURE_MIN] = "min",       [SILL_MEASURE_MAX] = "max",
    [SILL_MEASURE_MEAN] = "mean",     [SILL_MEASURE_VARIANCE] = "var",
    [SILL_MEASURE_STDDEV] = "stddev", [SILL_MEASURE_FIRST] = "first",
    [SILL_MEASURE_LAST] = "last",     [SILL_MEASURE_DISTINCT] = "distinct",
    [SILL_MEASURE_TOP] = "top",       [SILL_MEASURE_LIST] = "list",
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
    struct grid *grid = &query->grid;
    bool valid = lengths.data == NULL;
    if (kind == SILL_WINDOW_TUMBLING) {
        valid = parse_length(lengths, &grid->size_us);
        grid->slide_us = grid->size_us;
    } else if (kind == SILL_WINDOW_SLIDING) {
        const struct slice size = slice_split(&lengths, '/');
        valid = parse_length(size, &grid->size_us) && parse_length(lengths, &grid->slide_us);
    } else if (kind == SILL_WINDOW_SESSION) {
        valid = parse_length(lengths, &query->gap_us);
    }
    if (!valid) {
        return FAIL(WRONG_USAGE, "--window needs the likes of " WINDOW_EXAMPLES ", not %s",
                    excerpt_of(spec).string);
    }
    return SUCCESS;
}

enum outcome query_set_offset(struct query *query, struct slice duration)
{
    if (!query_has_grid(query)) {
        return FAIL(WRONG_USAGE, "--offset shifts tumbling and sliding windows, not %s ones",
                    window_names[query->window_kind]);
    }
    const bool is_negative = duration.data[0] == '-';
    const size_t sign_size = is_negative || duration.data[0] == '+';
    int64_t length_us = 0;
    if (!duration_parse((struct slice){duration.data + sign_size, duration.size - sign_size},
                        &length_us)) {
        return FAIL(WRONG_USAGE, "--offset needs a duration such as 15m or -8h, not %s",
                    excerpt_of(duration).string);
    }
    /* Whole slides change nothing. */
    length_us %= query->grid.slide_us;
    query->grid.offset_us =
        is_negative && length_us > 0 ? query->grid.slide_us - length_us : length_us;
    return SUCCESS;
}

static enum outcome check_local_grid(const struct grid *grid)
{
    if (grid->size_us > LOCAL_WINDOW_LENGTH_MAX_US || grid->slide_us > LOCAL_WINDOW_LENGTH_MAX_US) {
        return FAIL(WRONG_USAGE, "with --tz, the size and slide of a window may be at most %s",
                    duration_label(LOCAL_WINDOW_LENGTH_MAX_US).string);
    }
    if (grid_overlap(grid) > LOCAL_WINDOWS_PER_TIME_MAX) {
        return FAIL(WRONG_USAGE, "with --tz, a window may be at most %d slides long, not %zu",
                    LOCAL_WINDOWS_PER_TIME_MAX, grid_overlap(grid));
    }
    return SUCCESS;
}

enum outcome query_set_zone(struct query *query, const char *name)
{
    if (strcmp(name, "UTC") == 0) {
        return SUCCESS;
    }
    query->zone_name = name;
    TRY(zone_open(name, &query->time_rules.zone));
    return query_has_grid(query) ? check_local_grid(&query->grid) : SUCCESS;
}

enum outcome query_set_unclear_times(struct query *query, struct slice name)
{
    uint32_t choice = 0;
    TRY(find_name("--unclear-times", unclear_times_names, COUNT_OF(unclear_times_names), name,
                  &choice));
    query->time_rules.unclear_times = (enum unclear_times)choice;
    return SUCCESS;
}

enum outcome query_set_mode(struct query *query, struct slice name)
{
    uint32_t mode = 0;
    TRY(find_name("--mode", mode_names, COUNT_OF(mode_names), name, &mode));
    query->mode = (sill_mode)mode;
    return SUCCESS;
}

static enum value_form form_read_by(uint32_t measure_kind)
{
    switch (measure_kind) {
    case SILL_MEASURE_FIRST:
    case SILL_MEASURE_LAST:
    case SILL_MEASURE_LIST:
        return FORM_NUMBERED_TEXT;
    case SILL_MEASURE_DISTINCT:
    case SILL_MEASURE_TOP:
        return FORM_TEXT;
    default:
        return FORM_NUMBER;
    }
}

/* Returns the number of value columns if there is no such one. */
static uint32_t find_value_column(const struct query *query, struct slice name,
                                  enum value_form form)
{
    uint32_t index = 0;
    while (index < query->value_count && (query->value_columns[index].form != form ||
                                          !slice_equal(query->value_columns[index].name, name))) {
        index++;
    }
    return index;
}

static uint32_t value_column_index(struct query *query, struct slice name, enum value_form form)
{
    const uint32_t index = find_value_column(query, name, form);
    if (index == query->value_count) {
        query->value_columns[query->value_count++] =
            (struct value_column){.name = name, .form = form};
    }
    return index;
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
    measure->flags = SILL_MEASURE_DECIMALS;
    measure->column = value_column_index(query, column, form_read_by(measure->kind));
    return SUCCESS;
}

enum outcome query_set_measures(struct query *query, struct slice list)
{
    while (list.data != NULL) {
        TRY(add_measure(query, slice_split(&list, ',')));
    }
    for (size_t i = 0; i < query->value_count; i++) {
        struct value_column *column = &query->value_columns[i];
        column->holds_numbers =
            find_value_column(query, column->name, FORM_NUMBER) < query->value_count;
    }
    return SUCCESS;
}

void query_free(struct query *query)
{
    free(query->key_columns);
    zone_close(query->time_rules.zone);
}

void query_add_measure_name(const struct query *query, size_t index, char separator,
                            struct text *out)
{
    const sill_measure *measure = &query->measures[index];
    text_add(out, slice_of(measure_names[measure->kind]));
    if (measure->kind != SILL_MEASURE_COUNT) {
        text_add_char(out, separator);
        text_add(out, query->value_columns[measure->column].name);
    }
}
