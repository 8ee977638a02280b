/* Line charts as inline SVG, and the page around any charts: one HTML file with no script that
 * fetches nothing, follows the reader's light or dark theme, and fits a narrow screen.
 *
 * Every string that these calls take is plain text, which they escape. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "common/text.h"

enum chart_scale {
    CHART_LINEAR,    /* Always shows 0. */
    CHART_DECADES,   /* Logarithmic: 0.1, 1, 10. Values must be above 0. */
    CHART_DOUBLINGS, /* Logarithmic: 1/2, 1, 2. Likewise. */
};

struct chart_axis {
    const char *title; /* With its unit. */
    enum chart_scale scale;
    double reach; /* If linear, it goes at least this far, so that charts can share a scale. */
};

struct chart_point {
    double x;
    double y;
};

struct chart_series {
    const char *name;
    const struct chart_point *points;
    size_t count;
};

struct chart {
    const char *title;
    const char *caption; /* May be NULL. */
    struct chart_axis x;
    struct chart_axis y;
    const struct chart_series *series; /* At least one of them has a point. */
    size_t series_count;
    bool marks_points; /* Each gets a dot, which shows its value under the pointer. */
};

/* Between these two, the caller may add its own h2, p, dl, and table inside <div class="wide">.
 * `more_style` is CSS, and the one string that is not escaped. */
void chart_page_begin(struct text *page, const char *title, const char *more_style);
void chart_page_end(struct text *page);

/* Fit for an element or a quoted attribute. */
void chart_page_add_text(struct text *page, const char *content);
/* Adds <tag>content</tag>. */
void chart_page_add(struct text *page, const char *tag, const char *content);

/* Charts that follow each other stand side by side where there is room. */
void chart_add(struct text *page, const struct chart *chart);

#endif
