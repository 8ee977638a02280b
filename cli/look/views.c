#include "views.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"

void survey_add_outline(const struct survey *survey, struct text *out)
{
    if (survey->host != HOST_UNKNOWN) {
        text_printf(out, "written by %s, ", host_name(survey->host));
    }
    text_printf(out, "%zu checkpoint%s, %" PRIu32 " key group%s", survey->checkpoint_count,
                plural(survey->checkpoint_count), survey->group_count, plural(survey->group_count));
    if (survey->groups.end - survey->groups.first < survey->group_count) {
        text_printf(out, ", of which it owns %" PRIu32 "-%" PRIu32, survey->groups.first,
                    survey->groups.end - 1);
    }
}

void survey_split_disk(const struct survey *survey, struct disk_part parts[DISK_PARTS])
{
    parts[0].bytes = survey->needed_bytes;
    (void)snprintf(parts[0].name, sizeof parts[0].name, "checkpoint %" PRId64 ", shown here",
                   survey->visit.checkpoint.id);
    parts[1] = (struct disk_part){"only other checkpoints", survey->pinned_bytes};
    parts[2] = (struct disk_part){"newer spills and bookkeeping", survey->loose_bytes};
}

static int largest_first(const void *a, const void *b)
{
    const struct table_survey *left = *(const struct table_survey *const *)a;
    const struct table_survey *right = *(const struct table_survey *const *)b;
    if (left->disk_bytes != right->disk_bytes) {
        return left->disk_bytes < right->disk_bytes ? 1 : -1;
    }
    return strcmp(left->info.name, right->info.name);
}

const struct table_survey **survey_tables_by_size(const struct survey *survey)
{
    const struct table_survey **tables = allocate(survey->table_count + 1, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < survey->table_count; i++) {
        if (survey->tables[i].records > 0) {
            tables[count++] = &survey->tables[i];
        }
    }
    qsort((void *)tables, count, sizeof(void *), largest_first);
    return tables;
}

void table_add_traits(const struct table_survey *table, struct text *out)
{
    const sill_table_info *info = &table->info;
    const uint64_t count = table->bucket_count;
    text_printf(out, "rule %s, ", survey_rule_name(info->rule));
    if (info->bucket_span == 0) {
        text_add(out, slice_of("untimed"));
    } else {
        text_printf(out, "%" PRIu64 " bucket%s", count, plural(count));
    }
    if (info->bucket_span > 0 && table->lens.host != HOST_FLINK) {
        text_printf(out, " of %s", lens_span_label(&table->lens, info->bucket_span).string);
    }
    text_printf(out, ", %" PRIu64 " run%s", table->runs, plural(table->runs));
    if (info->horizon != INT64_MIN) {
        text_printf(out, ", purged before %s", lens_time_label(&table->lens, info->horizon).string);
    }
}

void table_add_timeline_title(const struct table_survey *table, int64_t width, struct text *out)
{
    text_printf(out, "%s by %s", table->timeline_is_of_entries ? "live data" : "buckets on disk",
                table->lens.window_size > 0 ? "window end" : "time");
    if (width > 1) {
        text_printf(out, ", in steps of %s", lens_span_label(&table->lens, width).string);
    }
}

/* Cuts what was added since `start`, between two characters. */
static void shorten(struct text *out, size_t start, size_t columns, bool is_cut_already)
{
    static const char dots[] = "...";
    if (out->size == start) {
        text_add(out, slice_of("(empty)"));
    }
    struct slice label = {out->data + start, out->size - start};
    if (!is_cut_already && display_width(label) <= columns) {
        return;
    }
    label.size = label.size < 4 * columns ? label.size : 4 * columns;
    while (display_width(label) + strlen(dots) > columns || !is_utf8(label)) {
        label.size--;
    }
    out->size = start + label.size;
    text_add(out, slice_of(dots));
}

/* Java's hosts write an Integer or a Long big-endian, and a small one starts with a zero byte. */
static void add_reading_as_number(const struct large_key *key, struct text *out)
{
    const enum host host = key->table->lens.host;
    const bool ends_in_no_namespace = host == HOST_FLINK && key->size % 4 == 1 && key->size < 10 &&
                                      key->start[key->size - 1] == 0;
    const size_t size = key->size - ends_in_no_namespace;
    if ((host != HOST_FLINK && host != HOST_KAFKA) || (size != 4 && size != 8) ||
        key->start[0] != 0) {
        return;
    }
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number = number << 8 | (uint8_t)key->start[i];
    }
    text_printf(out, " (%" PRIu64 ")", number);
}

void large_key_add_label(const struct large_key *key, size_t columns, struct text *out)
{
    const size_t start = out->size;
    lens_add_key(&key->table->lens, large_key_start(key), out);
    add_reading_as_number(key, out);
    shorten(out, start, columns, key->size > sizeof key->start);
}

void table_add_label(const struct table_survey *table, size_t columns, struct text *out)
{
    const size_t start = out->size;
    escape_reversibly(out, slice_of(table->info.name), '\0');
    shorten(out, start, columns, false);
}
