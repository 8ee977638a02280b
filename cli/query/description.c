#include "description.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/escape.h"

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
    text_add(value, slice_of(time_format_name(&query->time_rules)));
    describe_option(out, "--time-format", value);
    text_add(value, slice_of(query->zone_name != NULL ? query->zone_name : "UTC"));
    describe_option(out, "--tz", value);
    text_add(value, slice_of(unclear_times_names[query->time_rules.unclear_times]));
    describe_option(out, "--unclear-times", value);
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

static void describe_reading(const struct query *query, struct text *out, struct text *value)
{
    text_add(value, (struct slice){&query->separator, query->separator != 0});
    describe_option(out, "--separator", value);
    if (query->decimal_mark != 0) {
        text_add(value, slice_of(query->decimal_mark == ',' ? "comma" : "point"));
    }
    describe_option(out, "--decimal", value);
    if (query->quotes != QUOTES_LIKELY) {
        text_add(value, slice_of(query->quotes == QUOTES_NONE ? "none" : "double"));
    }
    describe_option(out, "--quotes", value);
    if (query->header_line > 0) {
        text_printf(value, "%" PRIu64, query->header_line);
    }
    describe_option(out, "--header-line", value);
    for (const char *at = query->encoding; at != NULL && *at != '\0'; at++) {
        text_add_char(value, (char)tolower((unsigned char)*at));
    }
    describe_option(out, "--encoding", value);
    if (query->max_skew_us > 0) {
        text_printf(value, "%s", duration_label(query->max_skew_us).string);
    }
    describe_option(out, "--max-skew", value);
}

static void describe_windows(const struct query *query, struct text *out, struct text *value)
{
    text_add(value, slice_of(window_names[query->window_kind]));
    if (query->window_kind != SILL_WINDOW_GLOBAL) {
        const int64_t length_us = query_has_grid(query) ? query->grid.size_us : query->gap_us;
        text_printf(value, ":%s", duration_label(length_us).string);
    }
    if (query->window_kind == SILL_WINDOW_SLIDING) {
        text_printf(value, "/%s", duration_label(query->grid.slide_us).string);
    }
    describe_option(out, "--window", value);
    text_printf(value, "%s", duration_label(query->grid.offset_us).string);
    describe_option(out, "--offset", value);
}

static void describe_firing(const struct query *query, struct text *out, struct text *value)
{
    if (query->has_delay) {
        text_printf(value, "%s", duration_label(query->delay_us).string);
    }
    describe_option(out, "--delay", value);
    text_printf(value, "%s", duration_label(query->lateness_us).string);
    describe_option(out, "--lateness", value);
    if (query->early.rows > 0) {
        text_printf(value, "%" PRIu64, query->early.rows);
    } else if (query->early.interval_us > 0) {
        text_printf(value, "%s", duration_label(query->early.interval_us).string);
    }
    describe_option(out, "--early", value);
    text_add(value, slice_of(mode_names[query->mode]));
    describe_option(out, "--mode", value);
}

void description_add_query(struct text *out, const struct query *query)
{
    struct text value = {0};
    describe_columns(query, out, &value);
    describe_reading(query, out, &value);
    describe_windows(query, out, &value);
    describe_firing(query, out, &value);
    text_free(&value);
}

struct slice description_value(struct slice description, struct slice option)
{
    while (description.size > 0) {
        struct slice line = slice_split(&description, '\n');
        if (slice_equal(slice_split(&line, ' '), option)) {
            return line;
        }
    }
    return (struct slice){NULL, 0};
}
