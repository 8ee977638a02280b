#include "jump.h"

#include <inttypes.h>

#include "input/source.h"

enum {
    LATE_ROWS_WITHOUT_DOUBT = 1000,
    LATE_ROWS_MIN = 2,
    BURST_ROWS = 16,
    DWARFING = 10 /* A jump this many times as long as the next is the one to name. */
};

static bool made_most_late(const struct jump *jump, uint64_t rows)
{
    return 2 * jump->made_late > rows - jump->rows_then;
}

/* More rows from the same wrong clock are not the cause, whether late rows come between or not. */
static bool is_sequel(const struct jump *jump, const struct jump *row)
{
    const int64_t gain_us = row->time_us - jump->time_us;
    if (made_most_late(jump, row->rows_then)) {
        return gain_us <= jump->lead_us;
    }
    return jump->line > 0 && row->rows_then - jump->rows_then < BURST_ROWS &&
           jump->before_us != INT64_MIN && jump->before_us < jump->time_us - DWARFING * gain_us;
}

void jump_offer(struct jump *jump, struct jump row)
{
    if (!is_sequel(jump, &row)) {
        row.was_told = jump->was_told;
        *jump = row;
    }
}

static void warn(const struct jump *jump, const struct settings *settings, uint64_t rows)
{
    struct text time = {0};
    timestamp_add(&time, jump->time_us);
    report("warning: %s, line %" PRIu64 ": the time jumps ahead to %s, and %" PRIu64
           " of the %" PRIu64 " rows after it came late; %s",
           source_label(settings->inputs[jump->input]), jump->line, text_string(&time),
           jump->made_late, rows - jump->rows_then,
           settings->query.max_skew_us > 0
               ? "it is not alone, or not as far ahead as --max-skew"
               : "if it is wrong, --max-skew sets such a row aside, and if not, raise --delay");
    text_free(&time);
}

void jump_note_late_row(struct jump *jump, const struct settings *settings, int64_t time_us,
                        uint64_t rows)
{
    if (jump->line == 0 || time_us < jump->before_us) {
        return;
    }
    jump->made_late++;
    jump->lead_us = jump->time_us - time_us;
    if (!jump->was_told && jump->made_late >= LATE_ROWS_WITHOUT_DOUBT &&
        made_most_late(jump, rows)) {
        jump->was_told = true;
        warn(jump, settings, rows);
    }
}

void jump_conclude(const struct jump *jump, const struct settings *settings, uint64_t rows)
{
    if (jump->made_late >= LATE_ROWS_MIN && made_most_late(jump, rows)) {
        warn(jump, settings, rows);
    }
}
