#include "chart.h"

#include <math.h>

#include "common/escape.h"

/* In SVG units, which are about a pixel each on a phone. */
enum {
    WIDTH = 380,
    HEIGHT = 250,
    PLOT_LEFT = 58,
    PLOT_RIGHT = WIDTH - 18,
    PLOT_TOP = 10,
    PLOT_BOTTOM = HEIGHT - 44,
};

enum {
    COLORS = 8, /* Further series repeat them. */
    LINEAR_STEPS_MAX = 6,
    LOGARITHMIC_STEPS_MAX = 8,
};

/* A value this close to a tick, in steps, does not stretch the axis to the next. */
#define TICK_SLACK 0.001

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2128;--faint:#57606a;--rule:#dde1e6;"
    "--c0:#1f62c9;--c1:#d95f02;--c2:#12855a;--c3:#c9256b;--c4:#7d4fd1;--c5:#a58400;"
    "--c6:#0c9db5;--c7:#6b7280}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171c;--ink:#e6e9ee;--faint:#a3acb9;"
    "--rule:#323842;--c0:#66a3ff;--c1:#ff9447;--c2:#43c98f;--c3:#ff6fa5;--c4:#b596ff;"
    "--c5:#e3cb45;--c6:#55dbee;--c7:#aab1bd}}\n"
    "body{margin:0 auto;padding:1rem;max-width:78rem;background:var(--page);color:var(--ink);"
    "font:1rem/1.45 system-ui,sans-serif;display:grid;gap:0 2rem;"
    "grid-template-columns:repeat(auto-fill,minmax(min(21rem,100%),1fr))}\n"
    "body>:not(figure){grid-column:1/-1;min-width:0}\n"
    "h1{font-size:min(1.6rem,6vw);margin:.5rem 0}h2{font-size:1.25rem;margin:1.5rem 0 .25rem}\n"
    "p{margin:.4rem 0;max-width:48rem}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.5rem 1.75rem;margin:.75rem 0}dd{margin:0}\n"
    "dt,small,figure p{color:var(--faint);font-size:.875rem;font-weight:400}\n"
    ".wide{overflow-x:auto;margin:.5rem 0}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.3rem .6rem;text-align:right;white-space:nowrap;"
    "border-bottom:1px solid var(--rule)}th small{display:block}\n"
    "tr>:first-child{position:sticky;left:0;background:var(--page)}\n"
    "figure{margin:.75rem 0}figcaption{font-weight:600;margin-bottom:.25rem}\n"
    "figure ul{display:flex;flex-wrap:wrap;gap:0 1rem;margin:.25rem 0;padding:0;list-style:none;"
    "font-size:.875rem}\n"
    "li::before{content:'';display:inline-block;width:1rem;margin:0 .35rem .25em 0;"
    "border-top:3px solid var(--color)}\n"
    "svg{display:block;width:100%;max-width:34rem}\n"
    "text{fill:var(--faint);font-size:13px;text-anchor:middle}text.y{text-anchor:end}\n"
    "line{stroke:var(--rule)}circle{fill:var(--color)}\n"
    "polyline{fill:none;stroke:var(--color);stroke-width:1.75;stroke-linejoin:round}\n";

/* An axis as it is drawn. Its ticks are at `first`, `first + step`... in transformed values. */
struct ruler {
    enum chart_scale scale;
    double first;
    double step;
    int steps;
    double from; /* Where the first tick is drawn, and the last. */
    double to;
};

void chart_page_add_text(struct text *page, const char *content)
{
    struct text printable = {0};
    escape_for_terminal(&printable, slice_of(content));
    for (size_t i = 0; i < printable.size; i++) {
        const char c = printable.data[i];
        if (strchr("&<>\"'", c) != NULL) {
            text_printf(page, "&#%d;", c);
        } else {
            text_add_char(page, c);
        }
    }
    text_free(&printable);
}

void chart_page_add(struct text *page, const char *tag, const char *content)
{
    text_printf(page, "<%s>", tag);
    chart_page_add_text(page, content);
    text_printf(page, "</%s>\n", tag);
}

void chart_page_begin(struct text *page, const char *title, const char *more_style)
{
    text_printf(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\" "
                      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n");
    chart_page_add(page, "title", title);
    text_printf(page, "<style>\n%s%s</style>\n</head>\n<body>\n", style, more_style);
    chart_page_add(page, "h1", title);
}

void chart_page_end(struct text *page)
{
    text_printf(page, "</body>\n</html>\n");
}

static double transform(enum chart_scale scale, double value)
{
    return scale == CHART_LINEAR ? value : scale == CHART_DECADES ? log10(value) : log2(value);
}

/* The smallest of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static struct ruler ruler_fit(const struct chart_axis *axis, double min, double max, double from,
                              double to)
{
    const enum chart_scale scale = axis->scale;
    struct ruler ruler = {.scale = scale, .from = from, .to = to};
    const double low = scale == CHART_LINEAR ? fmin(min, 0) : transform(scale, min);
    const double high = scale == CHART_LINEAR ? fmax(max, axis->reach) : transform(scale, max);
    if (scale == CHART_LINEAR) {
        ruler.step = high > low ? round_step((high - low) / LINEAR_STEPS_MAX) : 1;
    } else {
        ruler.step = fmax(ceil((high - low) / LOGARITHMIC_STEPS_MAX), 1);
    }
    ruler.first = floor(low / ruler.step + TICK_SLACK) * ruler.step;
    ruler.steps = (int)fmax(ceil((high - ruler.first) / ruler.step - TICK_SLACK), 1);
    return ruler;
}

static double ruler_place(const struct ruler *ruler, double value)
{
    const double steps = (transform(ruler->scale, value) - ruler->first) / ruler->step;
    return ruler->from + (ruler->to - ruler->from) * steps / ruler->steps;
}

static double ruler_tick(const struct ruler *ruler, int index)
{
    const double at = ruler->first + index * ruler->step;
    return ruler->scale == CHART_LINEAR ? at : pow(ruler->scale == CHART_DECADES ? 10 : 2, at);
}

static void add_tick_label(struct text *page, enum chart_scale scale, double value)
{
    if (scale == CHART_DOUBLINGS && value < 1) {
        text_printf(page, "1/%g", 1 / value);
    } else if (scale != CHART_DOUBLINGS && value >= 1e6) {
        text_printf(page, "%gM", value / 1e6);
    } else if (scale != CHART_DOUBLINGS && value >= 1e4) {
        text_printf(page, "%gk", value / 1e3);
    } else {
        text_printf(page, "%g", value);
    }
    text_printf(page, "</text>\n");
}

static void add_axes(struct text *page, const struct chart *chart, const struct ruler *x,
                     const struct ruler *y)
{
    for (int i = 0; i <= x->steps; i++) {
        const double at = ruler_place(x, ruler_tick(x, i));
        text_printf(page, "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>", at, at, PLOT_TOP,
                    PLOT_BOTTOM);
        text_printf(page, "<text x=\"%.1f\" y=\"%d\">", at, PLOT_BOTTOM + 18);
        add_tick_label(page, x->scale, ruler_tick(x, i));
    }
    for (int i = 0; i <= y->steps; i++) {
        const double at = ruler_place(y, ruler_tick(y, i));
        text_printf(page, "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", PLOT_LEFT,
                    PLOT_RIGHT, at, at);
        text_printf(page, "<text class=\"y\" x=\"%d\" y=\"%.1f\">", PLOT_LEFT - 7, at + 4);
        add_tick_label(page, y->scale, ruler_tick(y, i));
    }
    text_printf(page, "<text x=\"%d\" y=\"%d\">", (PLOT_LEFT + PLOT_RIGHT) / 2, HEIGHT - 6);
    chart_page_add_text(page, chart->x.title);
    text_printf(page, "</text>\n<text transform=\"translate(12 %d) rotate(-90)\">",
                (PLOT_TOP + PLOT_BOTTOM) / 2);
    chart_page_add_text(page, chart->y.title);
    text_printf(page, "</text>\n");
}

static void open_in_color(struct text *page, const char *tag, size_t series_index)
{
    text_printf(page, "<%s style=\"--color:var(--c%zu)\">", tag, series_index % COLORS);
}

static void add_series(struct text *page, const struct chart *chart, size_t index,
                       const struct ruler *x, const struct ruler *y)
{
    const struct chart_series *series = &chart->series[index];
    open_in_color(page, "g", index);
    chart_page_add(page, "title", series->name);
    text_printf(page, "<polyline points=\"");
    for (size_t i = 0; i < series->count; i++) {
        text_printf(page, "%s%.1f,%.1f", i > 0 ? " " : "", ruler_place(x, series->points[i].x),
                    ruler_place(y, series->points[i].y));
    }
    text_printf(page, "\"/>\n");
    for (size_t i = 0; chart->marks_points && i < series->count; i++) {
        const struct chart_point point = series->points[i];
        text_printf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>",
                    ruler_place(x, point.x), ruler_place(y, point.y));
        chart_page_add_text(page, series->name);
        text_printf(page, ": %.*f</title></circle>\n", fabs(point.y) < 100 ? 3 : 0, point.y);
    }
    text_printf(page, "</g>\n");
}

static void add_drawing(struct text *page, const struct chart *chart)
{
    struct chart_point min = {INFINITY, INFINITY};
    struct chart_point max = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < chart->series_count; i++) {
        for (size_t j = 0; j < chart->series[i].count; j++) {
            const struct chart_point point = chart->series[i].points[j];
            min = (struct chart_point){fmin(min.x, point.x), fmin(min.y, point.y)};
            max = (struct chart_point){fmax(max.x, point.x), fmax(max.y, point.y)};
        }
    }
    const struct ruler x = ruler_fit(&chart->x, min.x, max.x, PLOT_LEFT, PLOT_RIGHT);
    const struct ruler y = ruler_fit(&chart->y, min.y, max.y, PLOT_BOTTOM, PLOT_TOP);

    text_printf(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH, HEIGHT);
    chart_page_add_text(page, chart->title);
    text_printf(page, "\">\n");
    add_axes(page, chart, &x, &y);
    for (size_t i = 0; i < chart->series_count; i++) {
        add_series(page, chart, i, &x, &y);
    }
    text_printf(page, "</svg>\n");
}

static void add_legend(struct text *page, const struct chart *chart)
{
    text_printf(page, "<ul>\n");
    for (size_t i = 0; i < chart->series_count; i++) {
        open_in_color(page, "li", i);
        chart_page_add_text(page, chart->series[i].name);
        text_printf(page, "</li>\n");
    }
    text_printf(page, "</ul>\n");
}

void chart_add(struct text *page, const struct chart *chart)
{
    text_printf(page, "<figure>\n");
    chart_page_add(page, "figcaption", chart->title);
    add_drawing(page, chart);
    if (chart->series_count > 1) {
        add_legend(page, chart);
    }
    if (chart->caption != NULL) {
        chart_page_add(page, "p", chart->caption);
    }
    text_printf(page, "</figure>\n");
}
