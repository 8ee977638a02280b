/* A sweep as a page of charts. */
#include "output/chart.h"
#include "summary.h"
#include "views.h"

enum {
    CURVES_MAX = 4
};

/* Metrics against the budget. */
struct budget_chart {
    const char *title;
    const char *caption;
    struct chart_axis y;
    double divisor;
    struct {
        const char *name; /* NULL after the last. */
        enum metric metric;
    } curves[CURVES_MAX];
};

static const struct budget_chart budget_charts[] = {
    {"Throughput",
     "Over the whole run: ingest, firings, checkpoints and background work.",
     {.title = "million events per second"},
     1e6,
     {{"throughput", METRIC_EVENTS_PER_SECOND}}},
    {"Latency of a batch",
     "Its writes and reads, without firings and checkpoints.",
     {.title = "milliseconds (log scale)", .scale = CHART_DECADES},
     1e6,
     {{"p50", METRIC_BATCH_P50},
      {"p99", METRIC_BATCH_P99},
      {"p99.9", METRIC_BATCH_P999},
      {"max", METRIC_BATCH_MAX}}},
    {"Peak memory",
     "Resident memory adds mapped files, which the kernel can take back.",
     {.title = "MiB"},
     MIB,
     {{"budget", METRIC_BUDGET},
      {"anonymous", METRIC_ANONYMOUS_PEAK},
      {"resident", METRIC_RESIDENT_PEAK}}},
    {"Bytes written",
     "Spills come from memory, for room or for a checkpoint. Merges rewrite spills.",
     {.title = "MiB"},
     MIB,
     {{"spilled", METRIC_SPILLED}, {"merged", METRIC_MERGED}}},
    {"Peak disk",
     "The store's whole folder, with what checkpoints pin.",
     {.title = "MiB"},
     MIB,
     {{"disk", METRIC_DISK_PEAK}}},
    {"Stalls",
     "Times that a call had to spill, or wait for a spill, before going on.",
     {.title = "stalls"},
     1,
     {{"stalls", METRIC_STALLS}}},
};

static const struct {
    const char *name;
    enum trace trace;
} timeline_curves[] = {
    {"memory", TRACE_MEMORY},
    {"disk", TRACE_DISK},
    {"spilled so far", TRACE_SPILLED},
};

static void add_budget_chart(struct text *page, const struct sweep *sweep,
                             const struct budget_chart *layout)
{
    struct chart_point points[CURVES_MAX][BUDGETS_MAX];
    struct chart_series series[CURVES_MAX];
    size_t count = 0;
    for (; count < CURVES_MAX && layout->curves[count].name != NULL; count++) {
        for (size_t run = 0; run < sweep->run_count; run++) {
            const double value = sweep->runs[run].metrics[layout->curves[count].metric];
            points[count][run] =
                (struct chart_point){summary_share_of_state(sweep, run), value / layout->divisor};
        }
        series[count] =
            (struct chart_series){layout->curves[count].name, points[count], sweep->run_count};
    }
    const struct chart chart = {
        .title = layout->title,
        .caption = layout->caption,
        .x = {.title = "budget, as a share of the state (log scale)", .scale = CHART_DOUBLINGS},
        .y = layout->y,
        .series = series,
        .series_count = count,
        .marks_points = true,
    };
    chart_add(page, &chart);
}

static uint64_t timelines_peak_bytes(const struct sweep *sweep)
{
    uint64_t peak = 0;
    for (size_t run = 0; run < sweep->run_count; run++) {
        for (size_t i = 0; i < sweep->runs[run].sample_count; i++) {
            for (size_t curve = 0; curve < COUNT_OF(timeline_curves); curve++) {
                const uint64_t bytes = sweep->runs[run].samples[i][timeline_curves[curve].trace];
                peak = bytes > peak ? bytes : peak;
            }
        }
    }
    return peak;
}

static void add_timeline(struct text *page, const struct sweep *sweep, size_t index)
{
    const struct recording *run = &sweep->runs[index];
    struct chart_point points[COUNT_OF(timeline_curves)][SAMPLES_MAX];
    struct chart_series series[COUNT_OF(timeline_curves)];
    for (size_t curve = 0; curve < COUNT_OF(timeline_curves); curve++) {
        for (size_t i = 0; i < run->sample_count; i++) {
            points[curve][i].x = (double)run->samples[i][TRACE_TIME] / 1e9;
            points[curve][i].y = (double)run->samples[i][timeline_curves[curve].trace] / MIB;
        }
        series[curve] =
            (struct chart_series){timeline_curves[curve].name, points[curve], run->sample_count};
    }
    struct text title = {0};
    text_printf(&title, "Budget %s (%s)", size_label(sweep->budgets_bytes[index]).string,
                summary_share_label(sweep, index).string);
    const struct chart chart = {
        .title = text_string(&title),
        .x = {.title = "seconds"},
        .y = {.title = "MiB", .reach = (double)timelines_peak_bytes(sweep) / MIB},
        .series = series,
        .series_count = COUNT_OF(series),
    };
    chart_add(page, &chart);
    text_free(&title);
}

static void add_settings(struct text *page, const struct sweep *sweep)
{
    struct setting settings[SETTINGS_MAX];
    const size_t count = summary_settings(sweep, settings);
    text_printf(page, "<dl>\n");
    for (size_t i = 0; i < count; i++) {
        text_printf(page, "<div>");
        chart_page_add(page, "dt", settings[i].name);
        chart_page_add(page, "dd", settings[i].value.string);
        text_printf(page, "</div>");
    }
    text_printf(page, "</dl>\n");
}

static void add_table(struct text *page, const struct sweep *sweep)
{
    text_printf(page, "<div class=\"wide\"><table>\n<tr>");
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        text_printf(page, "<th>%s<small>%s</small></th>", summary_columns[i].heading,
                    summary_columns[i].unit);
    }
    for (size_t run = 0; run < sweep->run_count; run++) {
        text_printf(page, "</tr>\n<tr>");
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            text_printf(page, "<td>%s</td>", summary_cell(sweep, run, &summary_columns[i]).string);
        }
    }
    text_printf(page, "</tr>\n</table></div>\n<p>");
    summary_add_conditions(page, sweep);
    text_printf(page, "</p>\n");
}

void view_as_page(struct text *out, const struct sweep *sweep)
{
    struct text title = {0};
    text_printf(&title, "sill bench: %s", sweep->plan.workload.name);
    chart_page_begin(out, text_string(&title), "");
    text_free(&title);
    text_printf(out,
                "<p>One stream, played into Sill %s under each memory budget. The state is the raw "
                "size of the keys and values that are live together.</p>\n",
                sill_version());
    add_settings(out, sweep);

    chart_page_add(out, "h2", "By budget");
    for (size_t i = 0; i < COUNT_OF(budget_charts); i++) {
        add_budget_chart(out, sweep, &budget_charts[i]);
    }
    chart_page_add(out, "h2", "Over time");
    chart_page_add(out, "p",
                   "Memory is what the budget counts. Disk is the spilled files that the state or "
                   "a checkpoint still needs. The runs share a vertical scale.");
    for (size_t i = 0; i < sweep->run_count; i++) {
        add_timeline(out, sweep, i);
    }
    chart_page_add(out, "h2", "Figures");
    add_table(out, sweep);
    chart_page_end(out);
}
