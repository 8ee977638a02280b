#include "accounts.h"

#include "output/row_copies.h"

static void suspect_row(struct accounts accounts, int64_t newest_us, int64_t time_us, uint64_t line)
{
    struct progress *progress = accounts.progress;
    struct jump row = {
        .input = progress->inputs_done,
        .line = line,
        .time_us = time_us,
        .rows_then = tally_rows(&progress->tally),
    };
    if (__builtin_sub_overflow(newest_us, accounts.settings->query.delay_us, &row.before_us)) {
        row.before_us = INT64_MIN;
    }
    jump_offer(&progress->jump, row);
}

enum outcome accounts_enter_rows(struct accounts accounts, const struct batch *batch, size_t first,
                                 size_t end)
{
    struct progress *progress = accounts.progress;
    struct tally *tally = &progress->tally;
    int64_t newest_us = progress->newest_us;
    for (size_t i = first; i < end; i++) {
        const sill_event *event = &batch->events[i];
        const uint16_t outcome = event->outcome;
        tally->counted += outcome == SILL_OUTCOME_COUNTED || outcome == SILL_OUTCOME_PARTLY_LATE;
        tally->partly_late += outcome == SILL_OUTCOME_PARTLY_LATE;
        tally->in_no_window += outcome == SILL_OUTCOME_NO_WINDOW;
        if (outcome == SILL_OUTCOME_LATE) {
            tally->late++;
            jump_note_late_row(&progress->jump, accounts.settings, event->time, tally_rows(tally));
            TRY(row_copies_write(&accounts.outputs->of[OUTPUT_LATE_ROWS], batch->rows[i].record));
        }
        if ((event->flags & SILL_EVENT_WATERMARK) != 0 && event->watermark > newest_us) {
            suspect_row(accounts, newest_us, event->time, batch->rows[i].line);
        }
        newest_us = event->time > newest_us ? event->time : newest_us;
    }
    progress->newest_us = newest_us;
    if (end > first) {
        progress->place = batch->rows[end - 1].end;
    }
    if (end == batch->count) {
        progress->habits = batch->habits;
    }
    return SUCCESS;
}

enum outcome accounts_close_batch(struct accounts accounts, const struct batch *batch)
{
    struct progress *progress = accounts.progress;
    progress->habits = batch->habits;
    if (!batch->has_aside) {
        return SUCCESS;
    }
    if (batch->complaint.size > 0) {
        report("set aside: %.*s", (int)batch->complaint.size, batch->complaint.data);
    }
    progress->tally.set_aside++;
    progress->place = batch->aside.end;
    return row_copies_write(&accounts.outputs->of[OUTPUT_BAD_ROWS], batch->aside.record);
}
