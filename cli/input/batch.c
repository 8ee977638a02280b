#include "batch.h"

#include <stdlib.h>

#include "common/escape.h"
#include "query/key.h"
#include "query/number.h"

struct batch *batch_new(const struct query *query)
{
    struct batch *batch = allocate(1, sizeof *batch);
    batch->query = query;
    /* Neither is zeroed, so the part that is never used takes no memory. */
    batch->values = reallocate(NULL, BATCH_BYTES_MAX / sizeof(sill_value) + query->value_count,
                               sizeof(sill_value));
    if (query_has_local_windows(query)) {
        batch->windows =
            reallocate(NULL, BATCH_BYTES_MAX / sizeof(sill_window) + grid_overlap(&query->grid),
                       sizeof(sill_window));
    }
    return batch;
}

void batch_free(struct batch *batch)
{
    if (batch != NULL) {
        text_free(&batch->keys);
        text_free(&batch->value_bytes);
        free(batch->windows);
        free(batch->values);
        free(batch);
    }
}

static enum outcome reject_field(struct csv *csv, const struct header *header, size_t field,
                                 const char *problem)
{
    return FAIL_FIELD(header, csv, field, "%s %s", excerpt_of(csv_text(csv, field)).string,
                      problem);
}

static enum outcome read_time(const struct query *query, struct csv *csv,
                              const struct header *header, sill_event *event)
{
    const char *problem =
        timestamp_parse(csv->fields[header->time_field].bytes, &query->time_rules, &event->time);
    if (problem != NULL) {
        return reject_field(csv, header, header->time_field, problem);
    }
    /* The operator keeps the highest watermark, which makes it the newest time minus the delay. */
    if (query->has_delay &&
        !__builtin_sub_overflow(event->time, query->delay_us, &event->watermark)) {
        event->flags = SILL_EVENT_WATERMARK;
    }
    return SUCCESS;
}

static enum outcome read_values(struct batch *batch, struct csv *csv, const struct header *header,
                                sill_event *event)
{
    const size_t count = batch->query->value_count;
    sill_value *values = &batch->values[batch->count * count];
    for (size_t i = 0; i < count; i++) {
        const struct value_column *column = &batch->query->value_columns[i];
        const size_t field = header->value_fields[i];
        const char *problem =
            column->form == FORM_NUMBER
                ? number_parse(csv->fields[field].bytes, &values[i])
                : value_read_text(column, csv_text(csv, field), batch->first_row + batch->count,
                                  &batch->value_bytes, &values[i]);
        if (problem != NULL) {
            return reject_field(csv, header, field, problem);
        }
    }
    event->input = (sill_bytes){values, count * sizeof *values};
    return SUCCESS;
}

/* Sets only the key's size, because `keys` may still move. */
static enum outcome read_key(struct batch *batch, struct csv *csv, const struct header *header,
                             sill_event *event)
{
    const size_t count = batch->query->key_count;
    const size_t start = batch->keys.size;
    for (size_t i = 0; i < count; i++) {
        const size_t field = header->key_fields[i];
        const bool fits = csv->fields[field].bytes.size <= 2 * SILL_KEY_SIZE_MAX;
        if (fits) {
            key_add_column(&batch->keys, csv_text(csv, field), i + 1 == count);
        }
        if (!fits || batch->keys.size - start > SILL_KEY_SIZE_MAX) {
            batch->keys.size = start;
            return reject_field(csv, header, field, "makes the key longer than its limit of 1 MiB");
        }
    }
    event->key.size = batch->keys.size - start;
    return SUCCESS;
}

static void assign_local_windows(struct batch *batch, sill_event *event)
{
    const struct query *query = batch->query;
    sill_window *windows = batch->windows + batch->window_count;
    event->windows = windows;
    event->window_count =
        local_windows_of(query->time_rules.zone, &query->grid, event->time, windows);
    batch->window_count += event->window_count;
}

enum outcome batch_add_record(struct batch *batch, struct csv *csv, const struct header *header)
{
    if (csv->field_count != header->column_count) {
        const bool is_short = csv->field_count < header->column_count;
        return FAIL_FIELD(header, csv, is_short ? csv->field_count : header->column_count,
                          "the row has %zu field%s, but the header has %zu", csv->field_count,
                          plural(csv->field_count), header->column_count);
    }
    sill_event *event = &batch->events[batch->count];
    *event = (sill_event){0};
    if (batch->query->time_column.data != NULL) {
        TRY(read_time(batch->query, csv, header, event));
    }
    TRY(read_values(batch, csv, header, event));
    TRY(read_key(batch, csv, header, event));
    if (batch->windows != NULL) {
        assign_local_windows(batch, event);
    }
    batch->rows[batch->count++] = (struct batch_row){csv->record, csv->place};
    return SUCCESS;
}

static void point_to_value_bytes(struct batch *batch)
{
    const char *bytes = batch->value_bytes.data;
    for (size_t i = 0; i < batch->count * batch->query->value_count; i++) {
        if (batch->values[i].type == SILL_VALUE_BYTES) {
            batch->values[i].data = bytes;
            bytes += batch->values[i].size;
        }
    }
}

void batch_seal(struct batch *batch)
{
    if (batch->value_bytes.size > 0) {
        point_to_value_bytes(batch);
    }
    const char *key = text_slice(&batch->keys).data;
    for (size_t i = 0; i < batch->count; i++) {
        batch->events[i].key.data = key;
        key += batch->events[i].key.size;
    }
}

void batch_begin(struct batch *batch, uint64_t first_row)
{
    batch->first_row = first_row;
    batch->count = 0;
    batch->keys.size = 0;
    batch->value_bytes.size = 0;
    batch->window_count = 0;
}
