#include "reader.h"

#include "checkpointer.h"
#include "input/misreading.h"
#include "query/local_number.h"

void reader_open(struct reader *reader, const struct settings *settings,
                 const struct progress *progress, struct source *source)
{
    const size_t input = progress->inputs_done;
    const bool is_alone = settings->input_count == 1 && progress->place.offset == 0;
    *reader = (struct reader){
        .settings = settings,
        .source = source,
        .rows = tally_rows(&progress->tally),
        .rows_before = progress->place.offset == 0 ? tally_rows(&progress->tally) : UINT64_MAX,
        .newest_us = progress->newest_us,
        .asides_explained = progress->tally.set_aside,
        .roll_call = {.is_strict = is_alone, .needs_a_time = !settings->query.sets_bad_rows_aside},
    };
    table_open(&reader->table, &settings->query, source, source_label(settings->inputs[input]),
               progress->inputs[input].is_pipe);
}

void reader_close(struct reader *reader)
{
    text_free(&reader->doubt);
    roll_call_free(&reader->roll_call);
    table_close(&reader->table);
}

enum outcome reader_prepare(struct reader *reader, const struct progress *progress, enum step *step)
{
    struct table *table = &reader->table;
    const bool continues = progress->place.offset > 0;
    *step = STEP_RECORD;
    if (!table->is_json) {
        TRY(layout_find(table, &reader->search, step));
    }
    if (*step == STEP_END && !continues) {
        return FAIL(FAILURE, "%s is empty; it must have a header, or JSON", table->label);
    }
    if (*step == STEP_RECORD && table->is_json && (table->is_pipe || !continues)) {
        TRY(roll_call_take(table, &reader->roll_call, step));
    }
    if (*step == STEP_NEEDS_BYTES) {
        return SUCCESS;
    }
    if (!continues) {
        table_presume_habits(table);
        return SUCCESS;
    }
    table->habits = progress->habits;
    return table->is_pipe ? SUCCESS : table_move_to(table, progress->place);
}

static void set_aside(struct reader *reader, struct batch *batch, struct fault fault)
{
    batch->has_aside = true;
    batch->aside = batch_row_of(&reader->table);
    if (reader->asides_explained < ASIDES_EXPLAINED) {
        reader->asides_explained++;
        table_describe(&reader->table, fault, &batch->complaint);
    }
}

static enum outcome reject(struct reader *reader, struct batch *batch, struct fault fault)
{
    if (!reader->settings->query.sets_bad_rows_aside) {
        const bool may_be_csv =
            reader->table.is_json && reader->table.record.start.offset == 0 && !fault.is_of_text;
        return table_refuse(
            &reader->table, fault,
            may_be_csv ? " (--bad-rows FILE sets such rows aside; if this is CSV, give --separator)"
                       : " (--bad-rows FILE sets such rows aside)");
    }
    set_aside(reader, batch, fault);
    return SUCCESS;
}

static void inquire(struct reader *reader, struct inquiry inquiry)
{
    reader->inquiry = inquiry;
    inquiry_open(&reader->inquiry, &reader->table);
}

static bool is_first_row_of_input(const struct reader *reader, const struct batch *batch)
{
    return reader->rows + batch->count == reader->rows_before;
}

static enum outcome handle_fault(struct reader *reader, struct batch *batch, struct fault fault)
{
    struct table *table = &reader->table;
    if (fault_is_doubt(fault)) {
        reader->doubt.size = 0;
        table_describe(table, fault, &reader->doubt);
        inquire(reader, fault.problem == date_needs_order
                            ? (struct inquiry){.question = QUESTION_DATE_ORDER}
                            : (struct inquiry){.question = QUESTION_DECIMAL_MARK,
                                               .column = table->last_number_column});
        return SUCCESS;
    }
    /* Earlier rows were misread, and to set this one aside would hide that. */
    if (fault.problem == date_denies_dots || fault.problem == number_denies_point) {
        return table_refuse(table, fault, "");
    }
    if (table_is_filler(table)) {
        return SUCCESS;
    }
    TRY(misreading_check_faulty(table));
    if (is_first_row_of_input(reader, batch) && !reader->has_asked_of_separators &&
        table_sees_spare_separator(table)) {
        reader->has_asked_of_separators = true;
        inquire(reader, (struct inquiry){.question = QUESTION_SPARE_SEPARATOR});
        return SUCCESS;
    }
    return reject(reader, batch, fault);
}

/* Whether a row may be added now. If not, it has been set aside, or an inquiry has begun. */
static bool clears_skew(struct reader *reader, struct batch *batch, int64_t time_us)
{
    const struct table *table = &reader->table;
    const bool is_first = reader->newest_us == INT64_MIN;
    if (!is_first && time_us - reader->newest_us <= table->query->max_skew_us) {
        return true;
    }
    if (!reader->has_verdict || reader->judged_offset != table->record.start.offset) {
        inquire(reader, (struct inquiry){.question = QUESTION_SKEW,
                                         .time_us = time_us,
                                         .order = table->habits.date_order,
                                         .is_first = is_first});
        return false;
    }
    if (reader->is_lone) {
        set_aside(reader, batch,
                  (struct fault){"is further ahead of the rows around it than --max-skew allows",
                                 table->header.fields[0], true});
    }
    return !reader->is_lone;
}

static inline enum outcome take_record(struct reader *reader, struct batch *batch)
{
    struct table *table = &reader->table;
    if (reader->roll_call.absent_count > 0) {
        roll_call_note(table, &reader->roll_call);
    }
    int64_t time_us = 0;
    struct fault fault = table_check(table);
    /* Where there is a time, a line that is no row shows itself by lacking one. */
    if (query_has_time(table->query)) {
        fault = fault.problem == NULL ? table_read_time(table, &time_us) : fault;
    } else if (is_first_row_of_input(reader, batch) || table_may_be_no_row(table)) {
        bool is_filler = false;
        TRY(misreading_look_for_header(table, is_first_row_of_input(reader, batch), &is_filler));
        if (is_filler) {
            return SUCCESS;
        }
    }
    if (table->buffer.place.line - table->record.start.line > 1) {
        TRY(misreading_check_line_breaks(table));
    }
    if (table->header.column_count == 1) {
        TRY(misreading_check_lone_field(table));
    }
    if (fault.problem != NULL) {
        return handle_fault(reader, batch, fault);
    }
    if (table->query->max_skew_us > 0 && !clears_skew(reader, batch, time_us)) {
        return SUCCESS;
    }
    fault = batch_add_record(batch, table, time_us);
    if (fault.problem != NULL) {
        return handle_fault(reader, batch, fault);
    }
    reader->newest_us = time_us > reader->newest_us ? time_us : reader->newest_us;
    return SUCCESS;
}

/* A row that is not added teaches nothing. A new habit ends a batch, so that has the old ones. */
static inline enum outcome try_record(struct reader *reader, struct batch *batch)
{
    const size_t count = batch->count;
    const enum outcome outcome = take_record(reader, batch);
    if (reader->table.has_new_habits && batch->count == count) {
        reader->table.habits = batch->habits;
    }
    return outcome;
}

static void learn_of_spare_separators(struct table *table)
{
    table->habits.has_spare_separators = true;
    table->has_new_habits = true;
    report("%s: the rows end in a separator that the header lacks, which is ignored", table->label);
}

/* A pause in a pipe is no reason to doubt the first row after a gap, which goes on waiting. */
static bool must_answer_now(const struct reader *reader)
{
    const struct inquiry *inquiry = &reader->inquiry;
    return inquiry->question == QUESTION_SKEW &&
           (reader->hurry == HURRY_STOP ||
            (reader->hurry == HURRY_IDLE && (inquiry->votes > 0 || inquiry->is_first)));
}

/* It can go back to bytes that have left the buffer only after a fill, so with an empty batch. */
static enum outcome pursue_inquiry(struct reader *reader, enum step *step)
{
    struct inquiry *inquiry = &reader->inquiry;
    if (!inquiry_pursue(inquiry, &reader->table) && !must_answer_now(reader)) {
        *step = STEP_NEEDS_BYTES;
        return SUCCESS;
    }
    if (inquiry->question == QUESTION_SKEW) {
        reader->has_verdict = true;
        reader->is_lone = inquiry_finds_it_lone(inquiry);
        reader->judged_offset = inquiry->origin.offset;
    } else if (inquiry->question == QUESTION_SPARE_SEPARATOR) {
        if (inquiry_finds_separators_spare(inquiry)) {
            learn_of_spare_separators(&reader->table);
        }
    } else if (!inquiry->is_settled) {
        return FAIL(FAILURE, "%s", text_string(&reader->doubt));
    }
    inquiry->question = QUESTION_NONE;
    return table_move_to(&reader->table, inquiry->origin);
}

static enum outcome take_other_step(struct reader *reader, struct batch *batch, enum step *step)
{
    struct table *table = &reader->table;
    if (*step == STEP_MALFORMED) {
        *step = STEP_RECORD;
        return reject(reader, batch, table_malformation(table));
    }
    if (*step == STEP_REFUSED) {
        return table_refuse(table, table_malformation(table), "");
    }
    return *step == STEP_END ? roll_call_close(table, &reader->roll_call) : SUCCESS;
}

static enum outcome add_records(struct reader *reader, struct batch *batch, enum step *step)
{
    const uint64_t rows_allowed = checkpointer_rows_allowed(reader->settings, reader->rows);
    struct table *table = &reader->table;
    batch->habits = table->habits;
    table->has_new_habits = false;
    *step = STEP_RECORD;
    do {
        if (reader->inquiry.question != QUESTION_NONE) {
            TRY(pursue_inquiry(reader, step));
        } else if ((*step = table_next(table)) == STEP_RECORD) {
            TRY(try_record(reader, batch));
        } else {
            TRY(take_other_step(reader, batch, step));
        }
    } while (*step == STEP_RECORD && !batch->has_aside && !table->has_new_habits &&
             !batch_is_full(batch) && batch->count < rows_allowed);
    return SUCCESS;
}

enum outcome reader_gather(struct reader *reader, struct batch *batch, enum step *step)
{
    struct table *table = &reader->table;
    batch_begin(batch, reader->rows);
    const enum outcome outcome = add_records(reader, batch, step);
    /* A fill gives back the memory of a huge record. */
    if (*step == STEP_RECORD && !table->is_pipe && table->buffer.parsed > HELD_SIZE_MAX) {
        *step = STEP_NEEDS_BYTES;
    }
    batch_seal(batch);
    batch->habits = table->habits;
    batch->raw_offset = source_raw_offset(reader->source);
    reader->rows += batch->count + batch->has_aside;
    misreading_tell_of_encoding(table);
    /* A live stream may never end, and its results are used meanwhile. */
    if (*step == STEP_END || (*step == STEP_NEEDS_BYTES && table->is_pipe)) {
        misreading_tell_of_points(table);
    }
    return outcome;
}
