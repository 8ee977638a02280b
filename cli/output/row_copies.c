#include "row_copies.h"

#include "common/escape.h"

enum {
    ESCAPED_AT_ONCE = 64 * 1024
};

enum outcome row_copies_write_header(struct output *output, struct slice header,
                                     struct fingerprint *current)
{
    const struct fingerprint found = fingerprint_of(slice_without_line_ending(header));
    if (!output->is_wanted || header.size == 0 || fingerprint_equal(found, *current)) {
        return SUCCESS;
    }
    *current = found;
    return row_copies_write(output, header);
}

static enum outcome write_escaped(struct output *output, struct slice bytes)
{
    for (size_t at = 0; at < bytes.size; at += ESCAPED_AT_ONCE) {
        const size_t size = bytes.size - at < ESCAPED_AT_ONCE ? bytes.size - at : ESCAPED_AT_ONCE;
        escape_for_terminal(&output->pending, (struct slice){bytes.data + at, size});
        TRY(output_flush_if_full(output));
    }
    return SUCCESS;
}

/* No JSON string holds a line feed, so the space around one means nothing. */
static enum outcome write_joined(struct output *output, struct slice lines)
{
    while (lines.size > 0) {
        TRY(output_write(output, slice_trim(slice_without_line_ending(slice_split(&lines, '\n')))));
    }
    return SUCCESS;
}

enum outcome row_copies_write(struct output *output, struct slice record)
{
    if (!output->is_wanted) {
        return SUCCESS;
    }
    if (!output->is_terminal && record.data[record.size - 1] == '\n') {
        return output_write(output, record);
    }
    TRY(output->is_terminal ? write_escaped(output, slice_without_line_ending(record))
                            : write_joined(output, record));
    return output_write(output, slice_of("\n"));
}
