#include "pipeline.h"

#include <inttypes.h>

#include "accounts.h"
#include "common/clock.h"
#include "common/signals.h"
#include "output/row_copies.h"
#include "output/write_behind.h"
#include "read_ahead.h"

enum {
    PANES_PER_PAGE = 1024,
    PAGES_BEFORE_HELP = 8 /* A shorter firing would not repay the start of a thread. */
};

static enum outcome stop(struct pipeline *pipeline)
{
    const uint64_t rows = tally_rows(&pipeline->progress->tally);
    if (pipeline->settings->state == NULL || !outputs_have_started(pipeline->outputs)) {
        return FAIL(FAILURE, "stopped after %" PRIu64 " row%s, with no checkpoint to resume from",
                    rows, plural(rows));
    }
    TRY(checkpointer_save(pipeline->checkpointer));
    return FAIL(FAILURE,
                "stopped after %" PRIu64 " row%s, at checkpoint %" PRId64
                "; the same command resumes from there",
                rows, plural(rows), pipeline->checkpointer->id);
}

/* A point at which the run can be saved or stopped. */
static enum outcome pause_point(struct pipeline *pipeline, bool is_firing)
{
    if (signals_stop_requested() && !pipeline->holds_rows_of_pipe) {
        return stop(pipeline);
    }
    gauge_poll(&pipeline->gauge);
    return checkpointer_poll(pipeline->checkpointer, is_firing);
}

static sill_status fire_into(struct pipeline *pipeline, sill_pane_page *page, bool *more)
{
    const sill_status status =
        sill_windows_fire(pipeline->windows, PANES_PER_PAGE, page, &pipeline->error);
    pipeline->progress->tally.results += page->count;
    *more = page->more;
    return status;
}

static enum outcome fire_one_page(struct pipeline *pipeline, bool *more)
{
    TRY(outcome_of(fire_into(pipeline, &pipeline->page, more), &pipeline->error));
    return results_write(&pipeline->results, pipeline->page.panes, pipeline->page.count);
}

/* Goes on to the end of the firing, or to the first pause point that has something to do. */
static enum outcome fire_with_help(struct pipeline *pipeline, bool *more)
{
    struct write_behind behind;
    if (!pipeline->results.output->never_waits ||
        !write_behind_start(&behind, &pipeline->results)) {
        return fire_one_page(pipeline, more);
    }
    sill_pane_page_free(&pipeline->page);
    sill_status status = SILL_OK;
    for (sill_pane_page *page = NULL; (page = write_behind_page(&behind)) != NULL;) {
        status = fire_into(pipeline, page, more);
        write_behind_pass(&behind, page);
        gauge_poll(&pipeline->gauge);
        if (status != SILL_OK || !*more || signals_stop_requested() ||
            checkpointer_needs_poll(pipeline->checkpointer, true)) {
            break;
        }
    }
    TRY(write_behind_finish(&behind));
    return outcome_of(status, &pipeline->error);
}

static enum outcome fire(struct pipeline *pipeline)
{
    for (uint64_t turn = 1;; turn++) {
        bool more = false;
        TRY(turn % (PAGES_BEFORE_HELP + 1) == 0 ? fire_with_help(pipeline, &more)
                                                : fire_one_page(pipeline, &more));
        if (!more) {
            return SUCCESS;
        }
        TRY(pause_point(pipeline, true));
    }
}

/* A quiet pipe brings the run here several times a second. */
static enum outcome follow_the_clock(struct pipeline *pipeline)
{
    if (pipeline->settings->query.early.interval_us == 0) {
        return SUCCESS;
    }
    TRY(outcome_of(sill_windows_advance_clock(pipeline->windows, clock_wall_us(), &pipeline->error),
                   &pipeline->error));
    return fire(pipeline);
}

static enum outcome feed_batch(struct pipeline *pipeline, struct batch *batch)
{
    pipeline->gauge.input_offset = batch->raw_offset;
    TRY(follow_the_clock(pipeline));
    const struct accounts accounts = {pipeline->settings, pipeline->progress, pipeline->outputs};
    for (size_t done = 0; done < batch->count;) {
        size_t taken = 0;
        TRY(outcome_of(sill_windows_add(pipeline->windows, batch->events + done,
                                        batch->count - done, &taken, &pipeline->error),
                       &pipeline->error));
        TRY(accounts_enter_rows(accounts, batch, done, done + taken));
        done += taken;
        TRY(fire(pipeline));
    }
    TRY(accounts_close_batch(accounts, batch));
    return pause_point(pipeline, false);
}

static enum outcome advance(struct pipeline *pipeline, int64_t watermark_us)
{
    TRY(outcome_of(sill_windows_advance(pipeline->windows, watermark_us, &pipeline->error),
                   &pipeline->error));
    return fire(pipeline);
}

/* Whoever watches a live stream gets its results before the run waits for more. */
static enum outcome read_more(struct pipeline *pipeline, struct reader *reader)
{
    bool grew = false;
    if (!reader->table.is_pipe) {
        return buffer_fill(&reader->table.buffer, &grew);
    }
    TRY(outputs_flush(pipeline->outputs));
    TRY(buffer_fill(&reader->table.buffer, &grew));
    pipeline->holds_rows_of_pipe = grew || reader->inquiry.question == QUESTION_SKEW;
    const int64_t newest_us = pipeline->progress->newest_us;
    if (idle_note_fill(&pipeline->idle, reader, grew) && newest_us != INT64_MIN) {
        return advance(pipeline, idle_watermark(&pipeline->settings->query, newest_us));
    }
    return SUCCESS;
}

/* Here and below, the rows before a bad one still count, wherever the batch happened to start. */
static enum outcome read_in_step(struct pipeline *pipeline, struct reader *reader,
                                 struct batch *batch)
{
    for (enum step step = STEP_RECORD; step != STEP_END;) {
        const enum outcome gathered = reader_gather(reader, batch, &step);
        TRY(feed_batch(pipeline, batch));
        TRY(gathered);
        if (step == STEP_NEEDS_BYTES) {
            TRY(read_more(pipeline, reader));
        }
    }
    return SUCCESS;
}

static enum outcome read_with_help(struct pipeline *pipeline, struct read_ahead *ahead)
{
    for (bool is_last = false; !is_last;) {
        struct batch *batch = NULL;
        const enum outcome gathered = read_ahead_next(ahead, &batch, &is_last);
        TRY(feed_batch(pipeline, batch));
        TRY(gathered);
    }
    return SUCCESS;
}

static enum outcome read_rows(struct pipeline *pipeline, struct reader *reader)
{
    struct read_ahead *ahead = reader->table.is_pipe ? NULL : read_ahead_start(reader);
    if (ahead != NULL) {
        const enum outcome outcome = read_with_help(pipeline, ahead);
        read_ahead_end(ahead);
        return outcome;
    }
    struct batch *batch = batch_new(&pipeline->settings->query);
    const enum outcome outcome = read_in_step(pipeline, reader, batch);
    batch_free(batch);
    return outcome;
}

static enum outcome prepare_reader(struct pipeline *pipeline, struct reader *reader)
{
    for (;;) {
        enum step step = STEP_NEEDS_BYTES;
        TRY(reader_prepare(reader, pipeline->progress, &step));
        if (step != STEP_NEEDS_BYTES) {
            pipeline->progress->habits = reader->table.habits;
            return SUCCESS;
        }
        TRY(follow_the_clock(pipeline));
        TRY(pause_point(pipeline, false));
        TRY(read_more(pipeline, reader));
    }
}

static enum outcome read_records(struct pipeline *pipeline, struct reader *reader)
{
    TRY(prepare_reader(pipeline, reader));
    /* Only now, so that a mistyped column does not cost the file that was there. */
    if (!outputs_have_started(pipeline->outputs)) {
        TRY(outputs_start(pipeline->outputs, pipeline->settings->state != NULL));
        results_write_header(&pipeline->results);
    }
    const struct slice header = text_slice(&reader->table.header.line);
    struct output *outputs = pipeline->outputs->of;
    struct progress *progress = pipeline->progress;
    TRY(row_copies_write_header(&outputs[OUTPUT_LATE_ROWS], header, &progress->late_header));
    TRY(row_copies_write_header(&outputs[OUTPUT_BAD_ROWS], header, &progress->bad_header));
    return read_rows(pipeline, reader);
}

static enum outcome read_input(struct pipeline *pipeline, const char *path,
                               struct input_identity *identity)
{
    struct hasher *hasher = hasher_new();
    struct source *source = NULL;
    enum outcome outcome = source_open(path, &source);
    if (outcome == SUCCESS) {
        source_hash_into(source, identity->is_pipe ? hasher : NULL);
        struct reader reader;
        reader_open(&reader, pipeline->settings, pipeline->progress, source);
        outcome = read_records(pipeline, &reader);
        reader_close(&reader);
    }
    if (identity->is_pipe) {
        identity->fingerprint = hasher_fingerprint(hasher);
    }
    pipeline->holds_rows_of_pipe = false;
    pipeline->idle = (struct idle){0};
    source_close(source);
    hasher_free(hasher);
    return outcome;
}

static enum outcome run_to_the_end(struct pipeline *pipeline)
{
    const struct settings *settings = pipeline->settings;
    struct progress *progress = pipeline->progress;
    TRY(fire(pipeline)); /* The checkpoint may have caught a firing half way. */
    while (progress->inputs_done < progress->input_count) {
        const uint64_t next = progress->inputs_done;
        TRY(read_input(pipeline, settings->inputs[next], &progress->inputs[next]));
        progress->inputs_done++;
        progress->place = PLACE_START;
        pipeline->gauge.input_offset = 0;
    }
    return advance(pipeline, SILL_TIME_END);
}

enum outcome pipeline_run(struct pipeline *pipeline)
{
    const struct query *query = &pipeline->settings->query;
    pipeline->results = (struct results){.query = query,
                                         .output = &pipeline->outputs->of[OUTPUT_RESULTS],
                                         .format = pipeline->settings->format};
    const enum outcome outcome = run_to_the_end(pipeline);
    sill_pane_page_free(&pipeline->page);
    results_free(&pipeline->results);
    return outcome;
}
