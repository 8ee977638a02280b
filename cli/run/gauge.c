#include "gauge.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/status_line.h"
#include "input/source.h"

#define INTERVAL_US (SECOND_US / 5)

/* At most four characters, such as 1.2G or 256M, so that the line fits 80 columns. */
static struct label brief_label(uint64_t count, double base)
{
    static const char *const names[] = {"", "K", "M", "G", "T", "P", "E"};
    double value = (double)count;
    size_t unit = 0;
    for (; value >= 999.5; unit++) {
        value /= base;
    }
    struct label label;
    (void)snprintf(label.string, sizeof label.string, "%.*f%s", unit > 0 && value < 9.95, value,
                   names[unit]);
    return label;
}

static uint64_t size_of_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
}

struct gauge gauge_start(const struct settings *settings, const struct progress *progress,
                         const struct state *state)
{
    const struct pace_mark now = {clock_steady_us(), tally_rows(&progress->tally)};
    struct gauge gauge = {settings,     progress,    state, .is_on = status_line_is_possible(),
                          .older = now, .newer = now};
    bool has_pipe = false;
    for (size_t i = 0; i < settings->input_count && gauge.is_on; i++) {
        has_pipe |= progress->inputs[i].is_pipe;
        gauge.total_bytes = has_pipe ? 0 : gauge.total_bytes + size_of_file(settings->inputs[i]);
        /* It would erase the rows that are being typed. */
        gauge.is_on = !source_is_standard_input(settings->inputs[i]) || !isatty(STDIN_FILENO);
    }
    return gauge;
}

static void add_share(struct text *line, struct gauge *gauge)
{
    const uint64_t total = gauge->total_bytes;
    if (total == 0) {
        return;
    }
    while (gauge->inputs_done < gauge->progress->inputs_done) {
        gauge->done_bytes += size_of_file(gauge->settings->inputs[gauge->inputs_done++]);
    }
    const uint64_t done = gauge->done_bytes + gauge->input_offset;
    text_printf(line, "%d%%  ", done < total ? (int)(100 * (double)done / (double)total) : 100);
}

/* Of rows, or of results once the input has ended. */
static void add_rate(struct text *line, struct gauge *gauge, int64_t now_us)
{
    const struct progress *progress = gauge->progress;
    const bool has_ended = progress->inputs_done == progress->input_count;
    const struct pace_mark now = {now_us, has_ended ? progress->tally.results
                                                    : tally_rows(&progress->tally)};
    if (has_ended != gauge->counts_results) {
        gauge->counts_results = has_ended;
        gauge->older = gauge->newer = now;
    } else if (now_us - gauge->newer.time_us >= SECOND_US) {
        gauge->older = gauge->newer;
        gauge->newer = now;
    }
    const double seconds = (double)(now_us - gauge->older.time_us + 1) / SECOND_US;
    const uint64_t rate = (uint64_t)((double)(now.count - gauge->older.count) / seconds);
    text_printf(line, "%s %s/s", brief_label(rate, 1000).string, has_ended ? "results" : "rows");
}

static void add_watermark(struct text *line, const struct gauge *gauge)
{
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    (void)sill_windows_get_info(gauge->state->windows, &info, NULL);
    text_add(line, slice_of("  watermark "));
    if (info.watermark == INT64_MIN || info.watermark == SILL_TIME_END) {
        text_add(line, slice_of(info.watermark == INT64_MIN ? "waiting" : "at the end"));
        return;
    }
    timestamp_add(line, floor_divide(info.watermark, SECOND_US) * SECOND_US);
}

void gauge_draw_if_due(struct gauge *gauge)
{
    const int64_t now_us = clock_steady_us();
    if (now_us < gauge->next_us) {
        return;
    }
    gauge->next_us = now_us + INTERVAL_US;
    sill_pool_stats pool = SILL_POOL_STATS_INIT;
    sill_store_stats store = SILL_STORE_STATS_INIT;
    (void)sill_pool_get_stats(gauge->state->pool, &pool, NULL);
    (void)sill_store_get_stats(gauge->state->store, &store, NULL);
    struct text line = {0};
    add_share(&line, gauge);
    add_rate(&line, gauge, now_us);
    add_watermark(&line, gauge);
    text_printf(&line, "  memory %s  spilled %s", brief_label(pool.memory_bytes, 1024).string,
                brief_label(store.spilled_bytes, 1024).string);
    status_line_draw(text_slice(&line));
    text_free(&line);
}
