/* A survey for people: the answer first, then the evidence. What could run on for pages is cut
 * short, and says so. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/help.h"
#include "views.h"

enum {
    TABLES_SHOWN_MAX = 12,
    TIMELINES_SHOWN_MAX = 2,
    BINS_SHOWN_MAX = 14,
    CHECKPOINTS_SHOWN_MAX = 12,
    METADATA_SHOWN_MAX = 2048,
    BAR_COLUMNS = 20,
    KEY_COLUMNS = 48,
    TABLE_COLUMNS = 44,
};

static void end_with_bar(struct text *out, uint64_t part, uint64_t whole)
{
    const int length = (int)(share_of(part, whole) * BAR_COLUMNS + 0.5);
    text_printf(out, "%s%.*s\n", length > 0 ? "  " : "", length, "####################");
}

static void add_rest(struct text *out, size_t shown, size_t count)
{
    if (count > shown) {
        text_printf(out, "  and %zu more, which --json lists\n", count - shown);
    }
}

static void add_summary(struct text *out, const struct survey *survey)
{
    text_add(out, slice_of("Store "));
    escape_for_terminal(out, slice_of(survey->request.directory));
    text_printf(out, ": %s, ", size_label(survey->folder.bytes).string);
    survey_add_outline(survey, out);
    text_add(out, slice_of("\n\n"));
    struct text findings = {0};
    survey_add_findings(survey, &findings);
    for (struct slice rest = text_slice(&findings); rest.size > 0;) {
        text_add(out, slice_of("* "));
        help_add_wrapped(out, slice_split(&rest, '\n'), 2);
    }
    out->size -= findings.size == 0;
    text_free(&findings);
}

static void add_disk(struct text *out, const struct survey *survey)
{
    struct disk_part parts[DISK_PARTS];
    survey_split_disk(survey, parts);
    text_add(out, slice_of("\nDisk\n"));
    for (size_t i = 0; i < DISK_PARTS; i++) {
        text_printf(out, "  %-32s %10s", parts[i].name, size_label(parts[i].bytes).string);
        end_with_bar(out, parts[i].bytes, survey->folder.bytes);
    }
}

static size_t widest_key(const struct survey *survey)
{
    struct text label = {0};
    size_t widest = strlen("key");
    for (size_t i = 0; i < survey->key_count; i++) {
        label.size = 0;
        large_key_add_label(&survey->keys[i], KEY_COLUMNS, &label);
        const size_t width = display_width(text_slice(&label));
        widest = width > widest ? width : widest;
    }
    text_free(&label);
    return widest;
}

static void add_keys(struct text *out, const struct survey *survey)
{
    const size_t width = widest_key(survey);
    text_printf(out, "\nLargest keys\n  %10s %6s %9s %9s  %-*s  table\n", "live", "share",
                "entries", "items", (int)width, "key");
    for (size_t i = 0; i < survey->key_count; i++) {
        const struct large_key *key = &survey->keys[i];
        text_printf(out, "  %10s %5.1f%% %9" PRIu64 " %9" PRIu64 "  ",
                    size_label(key->weight.bytes).string,
                    100 * share_of(key->weight.bytes, survey->live.bytes), key->weight.entries,
                    key->weight.items);
        const size_t start = out->size;
        large_key_add_label(key, KEY_COLUMNS, out);
        const size_t used = display_width((struct slice){out->data + start, out->size - start});
        text_printf(out, "%*s", (int)(width - used + 2), "");
        table_add_label(key->table, TABLE_COLUMNS, out);
        text_add_char(out, '\n');
    }
    if (survey_doubt_bytes(survey) > 0) {
        text_printf(out, "  There are too many to rank them all: one of up to %s may be missing.\n",
                    size_label(survey_doubt_bytes(survey)).string);
    }
}

static void add_table(struct text *out, const struct survey *survey,
                      const struct table_survey *table)
{
    const bool has_read = survey_has_read_entries(survey);
    text_printf(out, "  %10s %10s %11" PRIu64 " ", size_label(table->disk_bytes).string,
                has_read ? size_label(table->live.bytes).string : "-", table->records);
    if (has_read) {
        text_printf(out, "%11" PRIu64 "  ", table->live.entries);
    } else {
        text_printf(out, "%11s  ", "-");
    }
    table_add_label(table, SILL_NAME_SIZE_MAX, out);
    text_add(out, slice_of("\n    "));
    table_add_traits(table, out);
    text_add_char(out, '\n');
}

static void add_timeline(struct text *out, const struct table_survey *table)
{
    struct timeline timeline = timeline_coarser(&table->timeline, BINS_SHOWN_MAX);
    text_add(out, slice_of("\nTimeline of "));
    table_add_label(table, TABLE_COLUMNS, out);
    text_add(out, slice_of(": "));
    table_add_timeline_title(table, timeline.width, out);
    text_printf(out, "\n  %-27s %11s %10s\n", "from",
                table->timeline_is_of_entries ? "entries" : "records", "size");
    for (const struct bin *bin = timeline.bins; bin < timeline.bins + timeline.count; bin++) {
        if (bin > timeline.bins && bin[-1].number + 1 < bin->number && timeline.width > 1) {
            text_add(out, slice_of("  ...\n"));
        }
        text_printf(out, "  %-27s %11" PRIu64 " %10s",
                    lens_time_label(&table->lens, timeline_start_of(&timeline, bin)).string,
                    bin->count, size_label(bin->bytes).string);
        end_with_bar(out, bin->bytes, timeline_peak_bytes(&timeline));
    }
    timeline_free(&timeline);
}

static void add_tables(struct text *out, const struct survey *survey)
{
    const struct table_survey **tables = survey_tables_by_size(survey);
    text_printf(out, "\nTables\n  %10s %10s %11s %11s  name\n", "on disk", "live", "records",
                "entries");
    size_t count = 0;
    for (; tables[count] != NULL && count < TABLES_SHOWN_MAX; count++) {
        add_table(out, survey, tables[count]);
    }
    struct text empty = {0};
    for (size_t i = 0; i < survey->table_count && count < TABLES_SHOWN_MAX; i++) {
        if (survey->tables[i].records == 0) {
            text_add(&empty, slice_of(empty.size > 0 ? ", " : "empty: "));
            table_add_label(&survey->tables[i], SILL_NAME_SIZE_MAX, &empty);
            count++;
        }
    }
    if (empty.size > 0) {
        text_add(out, slice_of("  "));
        help_add_wrapped(out, text_slice(&empty), 2);
    }
    text_free(&empty);
    add_rest(out, count, survey->table_count);
    for (size_t i = 0, shown = 0; tables[i] != NULL && shown < TIMELINES_SHOWN_MAX; i++) {
        if (tables[i]->timeline.count > 0) {
            add_timeline(out, tables[i]);
            shown++;
        }
    }
    free((void *)tables);
}

static void add_checkpoints(struct text *out, const struct survey *survey)
{
    text_printf(out, "\nCheckpoints\n  %10s %8s %12s %12s\n", "id", "files", "pins", "alone pins");
    size_t shown = 0;
    for (size_t i = 0; i < survey->checkpoint_count; i++) {
        const sill_checkpoint_info *info = &survey->checkpoints[i];
        const bool is_visited = info->token == survey->visit.checkpoint.token;
        if (is_visited || i == 0 || i + CHECKPOINTS_SHOWN_MAX >= survey->checkpoint_count) {
            text_printf(out, "  %10" PRId64 " %8" PRIu64 " %12s %12s%s\n", info->id, info->files,
                        size_label(info->disk_bytes).string,
                        size_label(info->exclusive_bytes).string, is_visited ? "  shown here" : "");
            shown++;
        }
    }
    add_rest(out, shown, survey->checkpoint_count);
}

static void add_metadata(struct text *out, const struct visit *visit)
{
    struct slice metadata = text_slice(&visit->metadata);
    if (metadata.size == 0 || host_describe_metadata(metadata, out)) {
        return;
    }
    const bool is_cut = metadata.size > METADATA_SHOWN_MAX;
    text_printf(out, "\nMetadata, %s%s\n", size_label(visit->metadata_size).string,
                is_cut ? ", of which the start" : "");
    metadata.size = is_cut ? METADATA_SHOWN_MAX : metadata.size;
    while (metadata.size > 0) {
        text_add(out, slice_of("  "));
        escape_for_terminal(out, slice_split(&metadata, '\n'));
        text_add_char(out, '\n');
    }
}

enum outcome survey_print_text(const struct survey *survey)
{
    struct text out = {0};
    add_summary(&out, survey);
    if (survey->visit.has_checkpoint) {
        add_disk(&out, survey);
        if (survey->key_count > 0) {
            add_keys(&out, survey);
        }
        add_tables(&out, survey);
        add_checkpoints(&out, survey);
        add_metadata(&out, &survey->visit);
    }
    const enum outcome outcome = print(text_slice(&out));
    text_free(&out);
    return outcome;
}
