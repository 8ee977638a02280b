/* A survey for people. What could run on for pages is cut short, and says so. */
#include "survey.h"

#include <inttypes.h>

#include "common/escape.h"
#include "common/units.h"
#include "query/timestamp.h"
#include "run/progress.h"

enum {
    BUCKETS_SHOWN_MAX = 24,
    METADATA_SHOWN_MAX = 2048
};

struct page {
    struct text text;
    bool has_calendar_times; /* Only in a store of `sill run` is the unit of time known. */
};

static void add_checkpoints(struct text *out, const struct survey *survey)
{
    text_printf(out, "\n%12s %8s %12s %12s\n", "checkpoint", "files", "pins", "alone pins");
    for (size_t i = 0; i < survey->checkpoint_count; i++) {
        const sill_checkpoint_info *info = &survey->checkpoints[i];
        text_printf(out, "%12" PRId64 " %8" PRIu64 " %12s %12s%s\n", info->id, info->files,
                    size_label(info->disk_bytes).string, size_label(info->exclusive_bytes).string,
                    info->id == survey->checkpoint_id ? "  shown below" : "");
    }
}

static void add_metadata(struct text *out, struct slice metadata)
{
    const bool is_cut = metadata.size > METADATA_SHOWN_MAX;
    text_printf(out, "\nMetadata, %s%s\n", size_label(metadata.size).string,
                is_cut ? ", of which the start" : "");
    metadata.size = is_cut ? METADATA_SHOWN_MAX : metadata.size;
    while (metadata.size > 0) {
        text_add(out, slice_of("  "));
        escape_for_terminal(out, slice_split(&metadata, '\n'));
        text_add_char(out, '\n');
    }
}

static void add_time(struct page *page, int64_t time, int width)
{
    struct text text = {0};
    if (time <= -INT64_MAX) {
        text_add(&text, slice_of("the beginning"));
    } else if (page->has_calendar_times) {
        timestamp_add(&text, time);
    } else {
        text_printf(&text, "%" PRId64, time);
    }
    text_printf(&page->text, "%-*s", width, text_string(&text));
    text_free(&text);
}

static void add_table_heading(struct page *page, const struct table_survey *table)
{
    struct text *out = &page->text;
    const sill_table_info *info = &table->info;
    text_add(out, slice_of("\nTable "));
    escape_for_terminal(out, slice_of(info->name));
    text_printf(out, ": %" PRIu64 " record%s in %" PRIu64 " bucket%s, %s\n  rule %s",
                table->records, plural(table->records), table->bucket_count,
                plural(table->bucket_count), size_label(table->disk_bytes).string,
                survey_rule_name(info->rule));
    if (info->combiner_name[0] != '\0') {
        text_printf(out, " with %s", excerpt_of(slice_of(info->combiner_name)).string);
    }
    if (info->bucket_span == 0) {
        text_printf(out, ", untimed");
    } else if (info->bucket_span == INT64_MAX) {
        text_printf(out, ", buckets of unlimited span");
    } else if (page->has_calendar_times) {
        text_printf(out, ", buckets of %s", duration_label(info->bucket_span).string);
    } else {
        text_printf(out, ", buckets of %" PRId64, info->bucket_span);
    }
    if (info->horizon == INT64_MAX) {
        text_printf(out, ", purged to the end");
    } else if (info->horizon != INT64_MIN) {
        text_printf(out, ", purged before ");
        add_time(page, info->horizon, 0);
    }
    text_add_char(out, '\n');
}

static enum outcome add_table(struct page *page, const struct table_survey *table)
{
    enum {
        TIME_WIDTH = 28
    };
    struct text *out = &page->text;
    add_table_heading(page, table);
    if (table->bucket_count > 0) {
        text_printf(out, "  %-*s %12s %6s %12s\n", TIME_WIDTH, "bucket from", "records", "runs",
                    "on disk");
    }
    struct bucket_walk walk = {.table = table->table};
    while (walk.count < BUCKETS_SHOWN_MAX && bucket_walk_next(&walk)) {
        text_add(out, slice_of("  "));
        add_time(page, walk.bucket.time_first, TIME_WIDTH);
        text_printf(out, " %12" PRIu64 " %6" PRIu32 " %12s\n", walk.bucket.records,
                    walk.bucket.runs, size_label(walk.bucket.disk_bytes).string);
    }
    if (walk.count < table->bucket_count) {
        text_printf(out, "  and %" PRIu64 " more, which --json lists\n",
                    table->bucket_count - walk.count);
    }
    return outcome_of(walk.status, &walk.error);
}

static enum outcome add_survey(struct page *page, const struct survey *survey)
{
    struct text *out = &page->text;
    text_add(out, slice_of("Store "));
    escape_for_terminal(out, slice_of(survey->directory));
    text_printf(out, ": %zu checkpoint%s, %" PRIu32 " key group%s", survey->checkpoint_count,
                plural(survey->checkpoint_count), survey->group_count, plural(survey->group_count));
    if (survey->groups.end - survey->groups.first < survey->group_count) {
        text_printf(out, ", of which it owns %" PRIu32 "-%" PRIu32, survey->groups.first,
                    survey->groups.end - 1);
    }
    text_add_char(out, '\n');
    if (!survey->has_checkpoint) {
        return SUCCESS;
    }
    const struct slice metadata = {survey->metadata.data, survey->metadata.size};
    struct progress progress = {0};
    page->has_calendar_times = progress_decode(&progress, metadata);
    progress_free(&progress);

    add_checkpoints(out, survey);
    add_metadata(out, metadata);
    for (size_t i = 0; i < survey->table_count; i++) {
        TRY(add_table(page, &survey->tables[i]));
        TRY(print_and_clear(out));
    }
    return SUCCESS;
}

enum outcome survey_print_text(const struct survey *survey)
{
    struct page page = {0};
    enum outcome outcome = add_survey(&page, survey);
    if (outcome == SUCCESS) {
        outcome = print_and_clear(&page.text);
    }
    text_free(&page.text);
    return outcome;
}
