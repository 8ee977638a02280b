/* The input is a byte of options, a size of read, and a file: CSV, JSON or anything else. Its rows
 * and its outcome must be the same however it is cut into reads, and after a resume. */
#include "require.h"
#include "run/checkpointer.h"
#include "run/reader.h"

/* These stand in for source.c and the checkpointer, so that the target chooses the size of reads
 * and of batches. */
struct source {
    struct slice bytes;
    size_t read_size;
    size_t offset;
};

const char *source_label(const char *path)
{
    return path;
}

enum outcome source_read(struct source *source, char *into, size_t capacity, size_t *size)
{
    *size = source->bytes.size - source->offset;
    *size = *size < capacity ? *size : capacity;
    *size = *size < source->read_size ? *size : source->read_size;
    memcpy(into, source->bytes.data + source->offset, *size);
    source->offset += *size;
    return SUCCESS;
}

bool source_has_ended(const struct source *source)
{
    return source->offset == source->bytes.size;
}

uint64_t source_raw_offset(const struct source *source)
{
    return source->offset;
}

enum outcome source_skip(struct source *source, uint64_t size)
{
    const size_t left = source->bytes.size - source->offset;
    source->offset += size < left ? size : left;
    return SUCCESS;
}

enum outcome source_rewind(struct source *source)
{
    source->offset = 0;
    return SUCCESS;
}

uint64_t checkpointer_rows_allowed(const struct settings *settings, uint64_t rows_read)
{
    (void)settings;
    (void)rows_read;
    return 2;
}

/* Of a row, only what must not depend on the reads. */
static void note_row(struct text *log, struct progress *progress, struct batch_row row)
{
    REQUIRE(row.record.size > 0 && row.end.offset > progress->place.offset);
    text_printf(log, "%zu bytes, to %zu\n", row.record.size, (size_t)row.end.offset);
    progress->place = row.end;
}

static void note_batch(struct text *log, struct progress *progress, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const sill_event *event = &batch->events[i];
        const sill_value *values = event->input.data;
        text_printf(log, "%lld %u %lld ", (long long)event->time, values[0].type,
                    (long long)values[0].integer);
        text_add(log, (struct slice){event->key.data, event->key.size});
        if (values[1].type == SILL_VALUE_BYTES) {
            text_add(log, (struct slice){values[1].data, values[1].size});
        }
        note_row(log, progress, batch->rows[i]);
        progress->newest_us = event->time > progress->newest_us ? event->time : progress->newest_us;
    }
    if (batch->has_aside) {
        text_add(log, slice_of("aside "));
        note_row(log, progress, batch->aside);
    }
    progress->tally.counted += batch->count;
    progress->tally.set_aside += batch->has_aside;
    progress->habits = batch->habits;
}

/* Returns false if it stopped at `rows_max`. */
static bool read_on(const struct settings *settings, struct source source,
                    struct progress *progress, uint64_t rows_max, struct text *log)
{
    struct reader reader;
    reader_open(&reader, settings, progress, &source);
    struct batch *batch = batch_new(&settings->query);
    enum outcome outcome = SUCCESS;
    enum step step = STEP_RECORD;
    bool is_prepared = false;
    while (outcome == SUCCESS && step != STEP_END && tally_rows(&progress->tally) < rows_max) {
        bool grew = false;
        if (step == STEP_NEEDS_BYTES) {
            outcome = buffer_fill(&reader.table.buffer, &grew);
            step = STEP_RECORD;
        } else if (is_prepared) {
            outcome = reader_gather(&reader, batch, &step);
            note_batch(log, progress, batch);
        } else {
            outcome = reader_prepare(&reader, progress, &step);
            is_prepared = step != STEP_NEEDS_BYTES;
        }
    }
    batch_free(batch);
    reader_close(&reader);
    if (outcome == SUCCESS && step != STEP_END) {
        return false;
    }
    text_printf(log, "outcome %d\n", (int)outcome);
    return true;
}

static struct text transcript(const struct settings *settings, struct source source,
                              uint64_t rows_before_crash)
{
    struct input_identity file = {0};
    struct progress progress = {.inputs = &file, .place = PLACE_START, .newest_us = INT64_MIN};
    struct text log = {0};
    if (!read_on(settings, source, &progress, rows_before_crash, &log)) {
        REQUIRE(read_on(settings, source, &progress, UINT64_MAX, &log));
    }
    return log;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) {
        return 0;
    }
    static const char *const inputs[] = {"in"};
    struct settings settings = {.inputs = inputs, .input_count = 1};
    struct query *query = &settings.query;
    query->sets_bad_rows_aside = (data[0] & 1) != 0;
    if ((data[0] & 2) != 0) {
        query->time_column = slice_of("t");
        query->max_skew_us = (data[0] & 4) != 0 ? DAY_US : 0;
    }
    REQUIRE(query_set_keys(query, slice_of((data[0] & 8) != 0 ? "u.k,u.a.1" : "k")) == SUCCESS);
    REQUIRE(query_set_measures(query, slice_of("sum:v,last:v")) == SUCCESS);

    struct text messages = {0};
    report_hold(&messages);
    const struct slice bytes = {(const char *)data + 2, size - 2};
    struct text whole = transcript(&settings, (struct source){bytes, SIZE_MAX, 0}, UINT64_MAX);
    struct text pieces =
        transcript(&settings, (struct source){bytes, 1 + data[1] % 32U, 0}, 1 + data[1] / 32U);
    report_hold(NULL);
    /* A text that cannot be converted fails sooner or later, by how far ahead it has been read. */
    REQUIRE(slice_equal(text_slice(&whole), text_slice(&pieces)) ||
            strstr(text_string(&messages), "is not valid UTF-") != NULL);
    text_free(&whole);
    text_free(&pieces);
    text_free(&messages);
    query_free(query);
    return 0;
}
