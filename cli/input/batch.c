#include "batch.h"

#include <stdlib.h>

#include "query/key.h"
#include "query/local_number.h"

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
        text_free(&batch->complaint);
        text_free(&batch->keys);
        text_free(&batch->value_bytes);
        free(batch->windows);
        free(batch->values);
        free(batch);
    }
}

static struct fault read_value(struct batch *batch, struct table *table, size_t index,
                               sill_value *value)
{
    const struct value_column *column = &batch->query->value_columns[index];
    const uint32_t place = table->header.value_fields[index];
    const struct field *field = &table->record.fields[place];
    if (column->form != FORM_NUMBER) {
        return (struct fault){value_read_text(column, record_text(&table->record, field),
                                              batch->first_row + batch->count, &batch->value_bytes,
                                              value),
                              place, true};
    }
    if (number_parse(field->bytes, value) == NULL &&
        (local_number_is_plain(field->bytes, value, table->habits.decimal_marks[index]) ||
         field->spelling == SPELLING_JSON_NUMBER)) {
        return (struct fault){0};
    }
    return table_read_local_number(table, index, value);
}

static struct fault read_values(struct batch *batch, struct table *table, sill_event *event)
{
    const size_t count = batch->query->value_count;
    sill_value *values = &batch->values[batch->count * count];
    for (size_t i = 0; i < count; i++) {
        const struct fault fault = read_value(batch, table, i, &values[i]);
        if (fault.problem != NULL) {
            return fault;
        }
    }
    event->input = (sill_bytes){values, count * sizeof *values};
    return (struct fault){0};
}

/* Sets only the key's size, because `keys` may still move. */
static struct fault read_key(struct batch *batch, struct table *table, sill_event *event)
{
    const size_t count = batch->query->key_count;
    const size_t start = batch->keys.size;
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = table->header.key_fields[i];
        const struct slice text = record_text(&table->record, &table->record.fields[place]);
        const bool fits = text.size <= SILL_KEY_SIZE_MAX;
        if (fits) {
            key_add_column(&batch->keys, text, i + 1 == count);
        }
        if (!fits || batch->keys.size - start > SILL_KEY_SIZE_MAX) {
            batch->keys.size = start;
            return (struct fault){"makes the key longer than its limit of 1 MiB", place, true};
        }
    }
    event->key.size = batch->keys.size - start;
    return (struct fault){0};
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

struct fault batch_add_record(struct batch *batch, struct table *table, int64_t time_us)
{
    const struct query *query = batch->query;
    sill_event *event = &batch->events[batch->count];
    *event = (sill_event){.time = time_us};
    const size_t value_size = batch->value_bytes.size;
    struct fault fault = read_values(batch, table, event);
    if (fault.problem == NULL) {
        fault = read_key(batch, table, event);
    }
    if (fault.problem != NULL) {
        batch->value_bytes.size = value_size;
        return fault;
    }
    /* The operator keeps the highest watermark, which makes it the newest time minus the delay. */
    if (query->has_delay && query_has_time(query) &&
        !__builtin_sub_overflow(time_us, query->delay_us, &event->watermark)) {
        event->flags = SILL_EVENT_WATERMARK;
    }
    if (batch->windows != NULL) {
        assign_local_windows(batch, event);
    }
    batch->rows[batch->count++] = batch_row_of(table);
    return fault;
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
    batch->has_aside = false;
    batch->complaint.size = 0;
    batch->keys.size = 0;
    batch->value_bytes.size = 0;
    batch->window_count = 0;
}
