#include "late_rows.h"

#include "common/escape.h"

static struct slice without_line_ending(struct slice record)
{
    record.size--;
    record.size -= record.size > 0 && record.data[record.size - 1] == '\r';
    return record;
}

enum outcome late_rows_write_header(struct output *output, struct slice header,
                                    struct fingerprint *current)
{
    const struct fingerprint found = fingerprint_of(without_line_ending(header));
    if (fingerprint_equal(found, *current)) {
        return SUCCESS;
    }
    *current = found;
    return late_rows_write(output, header);
}

enum outcome late_rows_write(struct output *output, struct slice record)
{
    if (!output->is_wanted) {
        return SUCCESS;
    }
    if (!output->is_terminal) {
        return output_write(output, record);
    }
    escape_for_terminal(&output->pending, without_line_ending(record));
    return output_write(output, slice_of("\n"));
}
