#include "progress.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/units.h"

static const char format_line[] = "sill-run 1";

static const struct {
    const char *name;
    size_t offset; /* Of a uint64_t, or of an int64_t whose bits are stored as one. */
} numbers[] = {
    {"inputs_done", offsetof(struct progress, inputs_done)},
    {"input_offset", offsetof(struct progress, place.offset)},
    {"input_line", offsetof(struct progress, place.line)},
    {"input_line_offset", offsetof(struct progress, place.line_offset)},
    {"rows_counted", offsetof(struct progress, tally.counted)},
    {"rows_late", offsetof(struct progress, tally.late)},
    {"rows_in_no_window", offsetof(struct progress, tally.in_no_window)},
    {"rows_set_aside", offsetof(struct progress, tally.set_aside)},
    {"rows_partly_late", offsetof(struct progress, tally.partly_late)},
    {"results", offsetof(struct progress, tally.results)},
    {"output_files", offsetof(struct progress, output_files)},
    {"output_size", offsetof(struct progress, outputs[OUTPUT_RESULTS].size)},
    {"output_hash", offsetof(struct progress, outputs[OUTPUT_RESULTS].hash)},
    {"late_output_size", offsetof(struct progress, outputs[OUTPUT_LATE_ROWS].size)},
    {"late_output_hash", offsetof(struct progress, outputs[OUTPUT_LATE_ROWS].hash)},
    {"bad_rows_size", offsetof(struct progress, outputs[OUTPUT_BAD_ROWS].size)},
    {"bad_rows_hash", offsetof(struct progress, outputs[OUTPUT_BAD_ROWS].hash)},
    {"late_header_size", offsetof(struct progress, late_header.size)},
    {"late_header_hash", offsetof(struct progress, late_header.hash)},
    {"bad_header_size", offsetof(struct progress, bad_header.size)},
    {"bad_header_hash", offsetof(struct progress, bad_header.hash)},
    {"newest_time", offsetof(struct progress, newest_us)},
    {"jump_input", offsetof(struct progress, jump.input)},
    {"jump_line", offsetof(struct progress, jump.line)},
    {"jump_time", offsetof(struct progress, jump.time_us)},
    {"jump_lead", offsetof(struct progress, jump.lead_us)},
    {"jump_rows_then", offsetof(struct progress, jump.rows_then)},
    {"jump_before", offsetof(struct progress, jump.before_us)},
    {"jump_made_late", offsetof(struct progress, jump.made_late)},
    {"jump_was_told", offsetof(struct progress, jump.was_told)},
    {"finished", offsetof(struct progress, finished)},
};

void progress_encode(const struct progress *progress, struct text *out)
{
    text_printf(out, "%s\n", format_line);
    text_add(out, text_slice(&progress->query));
    for (size_t i = 0; i < progress->input_count; i++) {
        const struct input_identity *input = &progress->inputs[i];
        text_printf(out, "%s %" PRIu64 " %" PRIu64 "\n", input->is_pipe ? "pipe" : "file",
                    input->fingerprint.size, input->fingerprint.hash);
    }
    const struct habits *habits = &progress->habits;
    text_printf(out, "date_order %d\ndecimal_marks %.*s\n", (int)habits->date_order,
                (int)sizeof habits->decimal_marks, habits->decimal_marks);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t value = 0;
        memcpy(&value, (const char *)progress + numbers[i].offset, sizeof value);
        text_printf(out, "%s %" PRIu64 "\n", numbers[i].name, value);
    }
}

static bool decode_input(struct progress *progress, bool is_pipe, struct slice words)
{
    progress->inputs =
        reallocate(progress->inputs, progress->input_count + 1, sizeof *progress->inputs);
    struct input_identity *input = &progress->inputs[progress->input_count++];
    input->is_pipe = is_pipe;
    const struct slice size = slice_split(&words, ' ');
    return count_parse(size, &input->fingerprint.size) &&
           count_parse(words, &input->fingerprint.hash);
}

static bool decode_line(struct progress *progress, struct slice line)
{
    if (line.size > 0 && line.data[0] == '-') {
        text_add(&progress->query, line);
        text_add_char(&progress->query, '\n');
        return true;
    }
    const struct slice name = slice_split(&line, ' ');
    if (slice_is(name, "file") || slice_is(name, "pipe")) {
        return decode_input(progress, slice_is(name, "pipe"), line);
    }
    if (slice_is(name, "decimal_marks") && line.size <= sizeof progress->habits.decimal_marks) {
        slice_copy(progress->habits.decimal_marks, line);
        return true;
    }
    uint64_t order = 0;
    if (slice_is(name, "date_order") && count_parse(line, &order) && order <= ORDER_MONTH_FIRST) {
        progress->habits.date_order = (enum date_order)order;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t value = 0;
        if (slice_is(name, numbers[i].name) && count_parse(line, &value)) {
            memcpy((char *)progress + numbers[i].offset, &value, sizeof value);
            return true;
        }
    }
    return false;
}

bool progress_decode(struct progress *progress, struct slice metadata)
{
    bool valid = slice_is(slice_split(&metadata, '\n'), format_line);
    while (valid && metadata.size > 0) {
        valid = decode_line(progress, slice_split(&metadata, '\n'));
    }
    return valid && progress->inputs_done <= progress->input_count &&
           progress->jump.input < progress->input_count;
}

void progress_free(struct progress *progress)
{
    text_free(&progress->query);
    free(progress->inputs);
    *progress = (struct progress){0};
}
