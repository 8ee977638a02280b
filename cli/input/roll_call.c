#include "roll_call.h"

#include <stdlib.h>

void roll_call_free(struct roll_call *call)
{
    free(call->is_present);
}

void roll_call_note(const struct table *table, struct roll_call *call)
{
    for (size_t i = 0; i < table->header.wanted_count; i++) {
        if (!call->is_present[i] && table->record.fields[i].spelling != SPELLING_ABSENT) {
            call->is_present[i] = true;
            call->absent_count--;
        }
    }
}

static void report_absent(const struct table *table, const struct roll_call *call, bool is_final)
{
    struct text subject = {0};
    text_printf(&subject, is_final ? "%s" : "so far, %s", table->label);
    for (size_t i = 0; i < table->header.wanted_count; i++) {
        if (!call->is_present[i]) {
            header_report_missing(&table->header, i, text_string(&subject), "field",
                                  "its first record");
        }
    }
    text_free(&subject);
}

enum outcome roll_call_close(const struct table *table, const struct roll_call *call)
{
    if (call->absent_count == 0 || !call->is_strict) {
        return SUCCESS;
    }
    report_absent(table, call, true);
    return WRONG_USAGE;
}

/* The first sound record also gives the names that a message can suggest. */
static void meet_first_record(struct table *table, struct roll_call *call)
{
    struct text listing = {0};
    table->json.paths.listing = &listing;
    (void)json_scan(table->record.bytes, &table->json.paths, &table->record);
    table->json.paths.listing = NULL;
    header_list_names(&table->header, text_slice(&listing));
    text_free(&listing);
    call->is_present = allocate(table->header.wanted_count, sizeof *call->is_present);
    call->absent_count = table->header.wanted_count;
}

static enum outcome judge(const struct table *table, struct roll_call *call, bool is_final)
{
    if (call->is_present == NULL || call->absent_count == 0) {
        return SUCCESS;
    }
    const bool lacks_time = query_has_time(table->query) && !call->is_present[0];
    const bool refuses = lacks_time ? is_final || call->needs_a_time : is_final && call->is_strict;
    report_absent(table, call, is_final || refuses);
    return refuses ? WRONG_USAGE : SUCCESS;
}

enum outcome roll_call_take(struct table *table, struct roll_call *call, enum step *step)
{
    do {
        *step = table_next(table);
        if (!call->has_begun && (*step == STEP_RECORD || *step == STEP_MALFORMED)) {
            call->has_begun = true;
            call->first = table->record.start;
            buffer_hold(&table->buffer, call->first);
        }
        if (*step == STEP_RECORD) {
            if (call->is_present == NULL) {
                meet_first_record(table, call);
            }
            roll_call_note(table, call);
        }
    } while (*step == STEP_MALFORMED ? call->is_present != NULL || !call->needs_a_time
                                     : *step == STEP_RECORD && call->absent_count > 0);

    if (*step == STEP_NEEDS_BYTES && (!table->is_pipe || !call->has_begun)) {
        return SUCCESS;
    }
    TRY(judge(table, call, *step == STEP_END));
    *step = STEP_RECORD;
    return call->has_begun ? table_move_to(table, call->first) : SUCCESS;
}
