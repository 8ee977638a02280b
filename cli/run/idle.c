#include "idle.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/signals.h"

#define PATIENCE_US SECOND_US

static bool is_in_doubt(const struct reader *reader)
{
    return reader->inquiry.question != QUESTION_NONE && reader->inquiry.question != QUESTION_SKEW;
}

bool idle_note_fill(struct idle *idle, struct reader *reader, bool grew)
{
    if (grew || idle->heard_us == 0) {
        idle->heard_us = clock_steady_us();
        idle->has_closed_windows = false;
    }
    const int64_t silence_us = grew ? 0 : clock_steady_us() - idle->heard_us;
    const bool stops = !grew && signals_stop_requested();
    reader->search.has_waited = silence_us >= PATIENCE_US;
    if (is_in_doubt(reader) && (stops || (silence_us >= PATIENCE_US && !idle->has_told_of_doubt))) {
        idle->has_told_of_doubt = true;
        report("%s; %s", text_string(&reader->doubt),
               stops ? "the rows from there on have not been consumed"
                     : "until then, the rows from there on wait");
    }
    const int64_t timeout_us = reader->settings->idle_timeout_us;
    const bool is_idle = timeout_us > 0 && silence_us >= timeout_us && !is_in_doubt(reader);
    const bool closes = is_idle && reader->hurry == HURRY_IDLE && !idle->has_closed_windows;
    idle->has_closed_windows |= closes;
    reader->hurry = stops ? HURRY_STOP : is_idle ? HURRY_IDLE : HURRY_NONE;
    return closes;
}

static int64_t sum_or_latest(int64_t time_us, int64_t length_us)
{
    int64_t sum_us = 0;
    return __builtin_add_overflow(time_us, length_us, &sum_us) ? SILL_TIME_END : sum_us;
}

int64_t idle_watermark(const struct query *query, int64_t newest_us)
{
    const struct grid *grid = &query->grid;
    if (!query_has_grid(query)) {
        return sum_or_latest(newest_us, query->gap_us);
    }
    if (query_has_local_windows(query)) {
        sill_window *windows = allocate(grid_overlap(grid), sizeof *windows);
        const size_t count = local_windows_of(query->time_rules.zone, grid, newest_us, windows);
        const int64_t end_us = count > 0 ? windows[count - 1].end : newest_us;
        free(windows);
        return end_us;
    }
    int64_t phase_us = newest_us % grid->slide_us;
    phase_us += phase_us < 0 ? grid->slide_us : 0;
    phase_us -= grid->offset_us;
    phase_us += phase_us < 0 ? grid->slide_us : 0;
    return phase_us < grid->size_us ? sum_or_latest(newest_us, grid->size_us - phase_us)
                                    : newest_us;
}
