/* A survey as a page. Its bars are plain boxes, so that their labels wrap and scale as text. */
#include <inttypes.h>
#include <stdlib.h>

#include "output/chart.h"
#include "views.h"

enum {
    TABLES_SHOWN_MAX = 100,
    TIMELINES_SHOWN_MAX = 12,
    CHECKPOINTS_SHOWN_MAX = 50,
    LABEL_COLUMNS = 80,
    TICKS = 4,
    GAP_COLUMNS_MAX = 6,
};

static const char style[] =
    "body>ul{margin:.5rem 0;padding-left:1.25rem;max-width:60rem}\n"
    "h1,li,figcaption,.name{overflow-wrap:anywhere}body>ul li::before{content:none}\n"
    "tr>:first-child{position:static}th.name,td.name{text-align:left}\n"
    "td.name{white-space:pre-wrap;min-width:8rem;font-family:ui-monospace,monospace;"
    "font-size:.9rem}td small{display:block;font-family:system-ui,sans-serif}\n"
    "th.bar{width:30%;min-width:6rem}\n"
    "div.bar{display:flex;height:1rem}div.bar.whole{height:1.75rem;margin:.5rem 0}\n"
    "div.bar i{background:var(--color);min-width:1px}\n"
    "figure.whole{grid-column:1/-1;margin:0}li::before{border-top-width:.6rem;margin-bottom:0}\n"
    ".columns{display:flex;align-items:end;gap:1px;height:9rem;border-top:1px dashed var(--rule);"
    "border-bottom:1px solid var(--faint)}\n"
    ".columns>*{flex:1;min-width:0}.columns i{background:var(--c0);min-height:1px}\n"
    ".columns i:hover{background:var(--c1)}\n"
    ".columns b{height:100%;flex:1.5;background:repeating-linear-gradient(135deg,var(--rule) 0 2px,"
    "transparent 2px 6px)}\n"
    ".columns{margin-bottom:1.5rem}.columns i{position:relative;font-style:normal}\n"
    ".columns small{position:absolute;top:100%;padding:.2rem .25rem 0;white-space:nowrap;"
    "border-left:1px solid var(--faint)}\n"
    ".columns .last{right:0;border-left:0;border-right:1px solid var(--faint)}\n"
    "@media(max-width:60rem){.columns .inner{display:none}}figure.timeline{grid-column:1/-1}\n";

struct sketch {
    const struct survey *survey;
    struct text *page;
    struct text words; /* Plain text on its way into the page. */
};

/* Moves the words into the page. */
static void put_words(struct sketch *sketch, const char *before, const char *after)
{
    text_add(sketch->page, slice_of(before));
    chart_page_add_text(sketch->page, text_string(&sketch->words));
    text_add(sketch->page, slice_of(after));
    sketch->words.size = 0;
}

static void add_piece_of_bar(struct text *page, size_t color, uint64_t part, uint64_t whole)
{
    if (part > 0) {
        text_printf(page, "<i style=\"--color:var(--c%zu);width:%.2f%%\"></i>", color,
                    100 * share_of(part, whole));
    }
}

static void add_bar_cell(struct text *page, uint64_t part, uint64_t whole)
{
    text_printf(page, "<td><div class=\"bar\">");
    add_piece_of_bar(page, 0, part, whole);
    text_printf(page, "</div></td><td>%s</td>", size_label(part).string);
}

static void add_legend_item(struct text *page, size_t color, const char *name, const char *figure)
{
    text_printf(page, "<li style=\"--color:var(--c%zu)\">%s %s</li>\n", color, name, figure);
}

static void end_table(struct text *page, size_t shown, size_t count)
{
    text_printf(page, "</table></div>\n");
    if (count > shown) {
        text_printf(page, "<p><small>And %zu more, which --json lists.</small></p>\n",
                    count - shown);
    }
}

static void add_summary(struct sketch *sketch)
{
    text_printf(&sketch->words, "%s on disk, ", size_label(sketch->survey->folder.bytes).string);
    survey_add_outline(sketch->survey, &sketch->words);
    put_words(sketch, "<p>", "</p>\n<ul>\n");
    struct text findings = {0};
    survey_add_findings(sketch->survey, &findings);
    for (struct slice rest = text_slice(&findings); rest.size > 0;) {
        text_add(&sketch->words, slice_split(&rest, '\n'));
        put_words(sketch, "<li>", "</li>\n");
    }
    text_free(&findings);
    text_printf(sketch->page, "</ul>\n");
}

static void add_disk(struct text *page, const struct survey *survey)
{
    struct disk_part parts[DISK_PARTS];
    survey_split_disk(survey, parts);
    text_printf(page, "<figure class=\"whole\"><div class=\"bar whole\">");
    for (size_t i = 0; i < DISK_PARTS; i++) {
        add_piece_of_bar(page, i, parts[i].bytes, survey->folder.bytes);
    }
    text_printf(page, "</div>\n<ul>\n");
    for (size_t i = 0; i < DISK_PARTS; i++) {
        add_legend_item(page, i, size_label(parts[i].bytes).string, parts[i].name);
    }
    text_printf(page, "</ul></figure>\n");
}

static void add_keys(struct sketch *sketch)
{
    const struct survey *survey = sketch->survey;
    struct text *page = sketch->page;
    text_printf(page,
                "<h2>Largest keys</h2>\n<div class=\"wide\"><table>\n<tr><th class=\"name\">key"
                "</th><th class=\"bar\"></th><th>live</th><th>share</th><th>entries</th>"
                "<th>items</th><th class=\"name\">table</th></tr>\n");
    for (size_t i = 0; i < survey->key_count; i++) {
        const struct large_key *key = &survey->keys[i];
        large_key_add_label(key, LABEL_COLUMNS, &sketch->words);
        put_words(sketch, "<tr><td class=\"name\">", "</td>");
        add_bar_cell(page, key->weight.bytes, survey->keys[0].weight.bytes);
        text_printf(page, "<td>%.1f%%</td><td>%" PRIu64 "</td><td>%" PRIu64 "</td>",
                    100 * share_of(key->weight.bytes, survey->live.bytes), key->weight.entries,
                    key->weight.items);
        table_add_label(key->table, LABEL_COLUMNS, &sketch->words);
        put_words(sketch, "<td class=\"name\">", "</td></tr>\n");
    }
    end_table(page, 0, 0);
    if (survey_doubt_bytes(survey) > 0) {
        text_printf(page,
                    "<p><small>There are too many keys to rank them all: one of up to %s may be "
                    "missing.</small></p>\n",
                    size_label(survey_doubt_bytes(survey)).string);
    }
}

static void add_gap(struct text *page, uint64_t empty_columns)
{
    if (empty_columns > GAP_COLUMNS_MAX) {
        text_printf(page, "<b title=\"a gap, not to scale\"></b>");
    }
    for (uint64_t i = 0; i < empty_columns && empty_columns <= GAP_COLUMNS_MAX; i++) {
        text_printf(page, "<span></span>");
    }
}

/* Which label a column has on the time axis, or NULL. They are far enough apart not to meet. */
static const char *tick_class(size_t index, size_t count)
{
    const size_t step = (count + TICKS - 1) / TICKS;
    if (index == 0 || index + 1 == count) {
        return index == 0 ? "first" : "last";
    }
    return index % step == 0 && 3 * (count - index) >= count ? "inner" : NULL;
}

static void add_column(struct text *page, const struct table_survey *table, size_t index)
{
    const struct timeline *timeline = &table->timeline;
    const struct bin *bin = &timeline->bins[index];
    const struct label start = lens_time_label(&table->lens, timeline_start_of(timeline, bin));
    add_gap(page, index > 0 ? (uint64_t)bin->number - (uint64_t)bin[-1].number - 1 : 0);
    text_printf(page, "<i style=\"height:%.1f%%\" title=\"from %s: %s, %" PRIu64 " %s\">",
                100 * share_of(bin->bytes, timeline_peak_bytes(timeline)), start.string,
                size_label(bin->bytes).string, bin->count,
                table->timeline_is_of_entries ? "entries" : "records");
    const char *tick = tick_class(index, timeline->count);
    if (tick != NULL) {
        text_printf(page, "<small class=\"%s\">%s</small>", tick, start.string);
    }
    text_printf(page, "</i>\n");
}

static void add_timeline(struct sketch *sketch, const struct table_survey *table)
{
    table_add_label(table, LABEL_COLUMNS, &sketch->words);
    put_words(sketch, "<figure class=\"timeline\"><figcaption>", " ");
    table_add_timeline_title(table, table->timeline.width, &sketch->words);
    put_words(sketch, "<small>", "</small></figcaption>\n");
    text_printf(sketch->page, "<small>%s</small><div class=\"columns\">\n",
                size_label(timeline_peak_bytes(&table->timeline)).string);
    for (size_t i = 0; i < table->timeline.count; i++) {
        add_column(sketch->page, table, i);
    }
    text_printf(sketch->page, "</div></figure>\n");
}

static void add_timelines(struct sketch *sketch, const struct table_survey *const *tables)
{
    for (size_t i = 0, shown = 0; tables[i] != NULL && shown < TIMELINES_SHOWN_MAX; i++) {
        if (tables[i]->timeline.count > 0) {
            text_add(sketch->page, slice_of(shown++ == 0 ? "<h2>Buckets over time</h2>\n" : ""));
            add_timeline(sketch, tables[i]);
        }
    }
}

static void add_tables(struct sketch *sketch, const struct table_survey *const *tables)
{
    struct text *page = sketch->page;
    const bool has_read = survey_has_read_entries(sketch->survey);
    text_printf(page,
                "<h2>Tables</h2>\n<div class=\"wide\"><table>\n<tr><th class=\"name\">table</th>"
                "<th class=\"bar\"></th><th>on disk</th><th>records</th>%s</tr>\n",
                has_read ? "<th>live</th><th>entries</th>" : "");
    size_t count = 0;
    for (; tables[count] != NULL && count < TABLES_SHOWN_MAX; count++) {
        const struct table_survey *table = tables[count];
        table_add_label(table, LABEL_COLUMNS, &sketch->words);
        put_words(sketch, "<tr><td class=\"name\">", "");
        table_add_traits(table, &sketch->words);
        put_words(sketch, "<small>", "</small></td>");
        add_bar_cell(page, table->disk_bytes, tables[0]->disk_bytes);
        text_printf(page, "<td>%" PRIu64 "</td>", table->records);
        if (has_read) {
            text_printf(page, "<td>%s</td><td>%" PRIu64 "</td>",
                        size_label(table->live.bytes).string, table->live.entries);
        }
        text_printf(page, "</tr>\n");
    }
    end_table(page, count, sketch->survey->table_count);
}

static void add_checkpoints(struct text *page, const struct survey *survey)
{
    const size_t count = survey->checkpoint_count;
    const size_t first = count > CHECKPOINTS_SHOWN_MAX ? count - CHECKPOINTS_SHOWN_MAX : 0;
    uint64_t peak = 0;
    for (size_t i = first; i < count; i++) {
        peak = survey->checkpoints[i].disk_bytes > peak ? survey->checkpoints[i].disk_bytes : peak;
    }
    text_printf(page, "<h2>What each checkpoint pins</h2>\n<figure class=\"whole\"><ul>\n");
    add_legend_item(page, 7, "shared", "with another checkpoint");
    add_legend_item(page, 3, "its own,", "freed if it is dropped");
    text_printf(page,
                "</ul></figure>\n<div class=\"wide\"><table>\n<tr><th class=\"name\">checkpoint"
                "</th><th class=\"bar\" style=\"width:50%%\"></th><th>pins</th>"
                "<th>alone pins</th><th>files</th></tr>\n");
    for (const sill_checkpoint_info *info = survey->checkpoints + first;
         info < survey->checkpoints + count; info++) {
        text_printf(page, "<tr><td class=\"name\">%" PRId64 "%s</td><td><div class=\"bar\">",
                    info->id, info->token == survey->visit.checkpoint.token ? " (shown here)" : "");
        add_piece_of_bar(page, 7, info->disk_bytes - info->exclusive_bytes, peak);
        add_piece_of_bar(page, 3, info->exclusive_bytes, peak);
        text_printf(page, "</div></td><td>%s</td><td>%s</td><td>%" PRIu64 "</td></tr>\n",
                    size_label(info->disk_bytes).string, size_label(info->exclusive_bytes).string,
                    info->files);
    }
    end_table(page, count - first, count);
}

void survey_add_page(const struct survey *survey, struct text *page)
{
    struct sketch sketch = {.survey = survey, .page = page};
    text_printf(&sketch.words, "Store %s", survey->request.directory);
    chart_page_begin(page, text_string(&sketch.words), style);
    sketch.words.size = 0;
    add_summary(&sketch);
    if (survey->visit.has_checkpoint) {
        const struct table_survey **tables = survey_tables_by_size(survey);
        add_disk(page, survey);
        if (survey->key_count > 0) {
            add_keys(&sketch);
        }
        add_timelines(&sketch, tables);
        add_checkpoints(page, survey);
        add_tables(&sketch, tables);
        free((void *)tables);
    }
    chart_page_end(page);
    text_free(&sketch.words);
}
