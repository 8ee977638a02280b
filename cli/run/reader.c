#include "reader.h"

#include "checkpointer.h"

enum outcome reader_reject_record(const struct reader *reader)
{
    const struct csv *csv = &reader->csv;
    return FAIL_FIELD(&reader->header, csv, csv->field_count - 1, "%s", csv->problem);
}

static enum outcome add_records(struct reader *reader, struct batch *batch, enum csv_step *step)
{
    const uint64_t rows_allowed = checkpointer_rows_allowed(reader->settings, reader->rows);
    do {
        *step = csv_next(&reader->csv);
        if (*step != CSV_RECORD) {
            return *step == CSV_MALFORMED ? reader_reject_record(reader) : SUCCESS;
        }
        TRY(batch_add_record(batch, &reader->csv, &reader->header));
    } while (!batch_is_full(batch) && batch->count < rows_allowed);
    return SUCCESS;
}

enum outcome reader_gather(struct reader *reader, struct batch *batch, enum csv_step *step)
{
    batch_begin(batch, reader->rows);
    const enum outcome outcome = add_records(reader, batch, step);
    batch_seal(batch);
    batch->raw_offset = source_raw_offset(reader->csv.source);
    reader->rows += batch->count;
    return outcome;
}
