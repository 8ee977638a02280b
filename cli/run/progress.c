#include "progress.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/units.h"
#include "query/local_number.h"

static const char signature[] = "sill-run";

static const char *const date_orders[] = {
    [ORDER_UNKNOWN] = "unknown", [ORDER_DAY_FIRST] = "dmy", [ORDER_MONTH_FIRST] = "mdy"};

enum form {
    AS_COUNT,
    AS_TIME,
    AS_FLAG,
    AS_FINGERPRINT,
    AS_DATE_ORDER,
    AS_MARKS,
};

#define AT(member) offsetof(struct progress, member)

/* In the order in which they are stored. */
static const struct line {
    const char *name;
    enum form form;
    size_t offset;
} lines[] = {
    {"finished", AS_FLAG, AT(finished)},
    {"inputs_done", AS_COUNT, AT(inputs_done)},
    {"input_offset", AS_COUNT, AT(place.offset)},
    {"input_line", AS_COUNT, AT(place.line)},
    {"input_line_offset", AS_COUNT, AT(place.line_offset)},
    {"date_order", AS_DATE_ORDER, AT(habits.date_order)},
    {"decimal_marks", AS_MARKS, AT(habits.decimal_marks)},
    {"spare_separators", AS_FLAG, AT(habits.has_spare_separators)},
    {"newest_time", AS_TIME, AT(newest_us)},
    {"rows_counted", AS_COUNT, AT(tally.counted)},
    {"rows_late", AS_COUNT, AT(tally.late)},
    {"rows_in_no_window", AS_COUNT, AT(tally.in_no_window)},
    {"rows_set_aside", AS_COUNT, AT(tally.set_aside)},
    {"rows_partly_late", AS_COUNT, AT(tally.partly_late)},
    {"results", AS_COUNT, AT(tally.results)},
    {"output_is_file", AS_FLAG, AT(output_is_file[OUTPUT_RESULTS])},
    {"output", AS_FINGERPRINT, AT(outputs[OUTPUT_RESULTS])},
    {"late_output_is_file", AS_FLAG, AT(output_is_file[OUTPUT_LATE_ROWS])},
    {"late_output", AS_FINGERPRINT, AT(outputs[OUTPUT_LATE_ROWS])},
    {"late_output_header", AS_FINGERPRINT, AT(late_header)},
    {"bad_rows_is_file", AS_FLAG, AT(output_is_file[OUTPUT_BAD_ROWS])},
    {"bad_rows", AS_FINGERPRINT, AT(outputs[OUTPUT_BAD_ROWS])},
    {"bad_rows_header", AS_FINGERPRINT, AT(bad_header)},
    {"jump_input", AS_COUNT, AT(jump.input)},
    {"jump_line", AS_COUNT, AT(jump.line)},
    {"jump_time", AS_TIME, AT(jump.time_us)},
    {"jump_before", AS_TIME, AT(jump.before_us)},
    {"jump_lead", AS_TIME, AT(jump.lead_us)},
    {"jump_rows_then", AS_COUNT, AT(jump.rows_then)},
    {"jump_made_late", AS_COUNT, AT(jump.made_late)},
    {"jump_was_told", AS_FLAG, AT(jump.was_told)},
};

static void encode_fingerprint(const struct fingerprint *fingerprint, struct text *out)
{
    text_printf(out, "%" PRIu64 " %" PRIu64, fingerprint->size, fingerprint->hash);
}

static void encode_value(enum form form, const void *value, struct text *out)
{
    switch (form) {
    case AS_COUNT:
        text_printf(out, "%" PRIu64, *(const uint64_t *)value);
        break;
    case AS_TIME:
        text_printf(out, "%" PRId64, *(const int64_t *)value);
        break;
    case AS_FLAG:
        text_add(out, slice_of(*(const bool *)value ? "yes" : "no"));
        break;
    case AS_FINGERPRINT:
        encode_fingerprint(value, out);
        break;
    case AS_DATE_ORDER:
        text_add(out, slice_of(date_orders[*(const enum date_order *)value]));
        break;
    case AS_MARKS:
        text_add(out, (struct slice){value, strnlen(value, SILL_MEASURES_MAX)});
        break;
    }
}

void progress_encode(const struct progress *progress, struct text *out)
{
    text_printf(out, "%s %d\n", signature, PROGRESS_VERSION);
    text_add(out, text_slice(&progress->query));
    for (size_t i = 0; i < progress->input_count; i++) {
        text_add(out, slice_of(progress->inputs[i].is_pipe ? "pipe " : "file "));
        encode_fingerprint(&progress->inputs[i].fingerprint, out);
        text_add_char(out, '\n');
    }
    for (const struct line *line = lines; line < lines + COUNT_OF(lines); line++) {
        text_printf(out, "%s ", line->name);
        encode_value(line->form, (const char *)progress + line->offset, out);
        text_add_char(out, '\n');
    }
}

/* Takes the next line only if it is whole, and has that name. */
static bool take_line(struct slice *rest, const char *name, struct slice *value)
{
    struct slice after = *rest;
    *value = slice_split(&after, '\n');
    if (after.data == NULL || !slice_is(slice_split(value, ' '), name) || value->data == NULL) {
        return false;
    }
    *rest = after;
    return true;
}

static bool decode_time(struct slice text, int64_t *time_us)
{
    const bool is_negative = text.size > 0 && text.data[0] == '-';
    uint64_t size = 0;
    return count_parse((struct slice){text.data + is_negative, text.size - is_negative}, &size) &&
           !__builtin_mul_overflow(size, is_negative ? -1 : 1, time_us);
}

static bool decode_fingerprint(struct slice text, struct fingerprint *fingerprint)
{
    const struct slice size = slice_split(&text, ' ');
    return count_parse(size, &fingerprint->size) && count_parse(text, &fingerprint->hash);
}

static bool decode_date_order(struct slice text, enum date_order *order)
{
    for (size_t i = 0; i < COUNT_OF(date_orders); i++) {
        if (slice_is(text, date_orders[i])) {
            *order = (enum date_order)i;
            return true;
        }
    }
    return false;
}

static bool decode_marks(struct slice text, char *marks)
{
    static const char known[] = {MARK_POINT, MARK_COMMA, MARK_UNKNOWN, MARK_LIKELY_POINT,
                                 MARK_PRESUMED_POINT};
    for (size_t i = 0; i < text.size; i++) {
        if (i == SILL_MEASURES_MAX || memchr(known, text.data[i], sizeof known) == NULL) {
            return false;
        }
        marks[i] = text.data[i];
    }
    return true;
}

static bool decode_value(enum form form, struct slice text, void *value)
{
    switch (form) {
    case AS_COUNT:
        return count_parse(text, value);
    case AS_TIME:
        return decode_time(text, value);
    case AS_FLAG:
        *(bool *)value = slice_is(text, "yes");
        return *(bool *)value || slice_is(text, "no");
    case AS_FINGERPRINT:
        return decode_fingerprint(text, value);
    case AS_DATE_ORDER:
        return decode_date_order(text, value);
    case AS_MARKS:
        return decode_marks(text, value);
    }
    return false;
}

static bool decode_inputs(struct progress *progress, struct slice *rest)
{
    for (struct slice text;;) {
        struct input_identity input = {.is_pipe = take_line(rest, "pipe", &text)};
        if (!input.is_pipe && !take_line(rest, "file", &text)) {
            return true;
        }
        if (!decode_fingerprint(text, &input.fingerprint)) {
            return false;
        }
        progress->inputs = reallocate(progress->inputs, progress->input_count + 1, sizeof input);
        progress->inputs[progress->input_count++] = input;
    }
}

static uint64_t take_version(struct slice *rest)
{
    struct slice text;
    uint64_t version = 0;
    return take_line(rest, signature, &text) && count_parse(text, &version) ? version : 0;
}

uint64_t progress_version_of(struct slice metadata)
{
    return take_version(&metadata);
}

bool progress_decode(struct progress *progress, struct slice metadata)
{
    bool is_valid = take_version(&metadata) == PROGRESS_VERSION;
    while (is_valid && slice_starts_with(metadata, slice_of("--"))) {
        text_add(&progress->query, slice_split(&metadata, '\n'));
        text_add_char(&progress->query, '\n');
    }
    is_valid = is_valid && decode_inputs(progress, &metadata);
    for (const struct line *line = lines; is_valid && line < lines + COUNT_OF(lines); line++) {
        struct slice text;
        is_valid = take_line(&metadata, line->name, &text) &&
                   decode_value(line->form, text, (char *)progress + line->offset);
    }
    return is_valid && metadata.size == 0 && progress->inputs_done <= progress->input_count &&
           progress->jump.input < progress->input_count;
}

void progress_free(struct progress *progress)
{
    text_free(&progress->query);
    free(progress->inputs);
    *progress = (struct progress){0};
}
