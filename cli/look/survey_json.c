/* A survey for programs: one JSON object, written piece by piece however large it is. */
#include <inttypes.h>

#include "common/escape.h"
#include "views.h"

static void add_store(struct text *out, const struct survey *survey)
{
    text_printf(out, "{\"directory\": ");
    escape_for_json(out, slice_of(survey->request.directory));
    text_printf(out, ", \"host\": ");
    if (survey->host != HOST_UNKNOWN) {
        escape_for_json(out, slice_of(host_name(survey->host)));
    } else {
        text_printf(out, "null");
    }
    text_printf(out,
                ", \"groups\": %" PRIu32 ", \"group_first\": %" PRIu32 ", \"group_last\": %" PRIu32
                ",\n \"folder_bytes\": %" PRIu64 ", \"needed_bytes\": %" PRIu64
                ", \"pinned_bytes\": %" PRIu64 ", \"loose_bytes\": %" PRIu64 ",\n \"findings\": [",
                survey->group_count, survey->groups.first, survey->groups.end - 1,
                survey->folder.bytes, survey->needed_bytes, survey->pinned_bytes,
                survey->loose_bytes);
    struct text findings = {0};
    survey_add_findings(survey, &findings);
    for (struct slice rest = text_slice(&findings); rest.size > 0;) {
        escape_for_json(out, slice_split(&rest, '\n'));
        text_add(out, slice_of(rest.size > 0 ? ", " : ""));
    }
    text_free(&findings);
    text_printf(out, "],\n");
}

static void add_checkpoints(struct text *out, const struct survey *survey)
{
    text_printf(out, " \"checkpoints\": [");
    for (size_t i = 0; i < survey->checkpoint_count; i++) {
        const sill_checkpoint_info *info = &survey->checkpoints[i];
        text_printf(out,
                    "%s\n  {\"id\": %" PRId64 ", \"token\": \"%016" PRIx64 "\", \"files\": %" PRIu64
                    ", \"disk_bytes\": %" PRIu64 ", \"exclusive_bytes\": %" PRIu64 "}",
                    i > 0 ? "," : "", info->id, info->token, info->files, info->disk_bytes,
                    info->exclusive_bytes);
    }
    text_printf(out, "],\n");
}

static void add_shown_checkpoint(struct text *out, const struct visit *visit)
{
    if (!visit->has_checkpoint) {
        text_printf(out, " \"checkpoint\": null,\n");
        return;
    }
    text_printf(out, " \"checkpoint\": %" PRId64 ", \"metadata_bytes\": %zu,\n \"metadata\": ",
                visit->checkpoint.id, visit->metadata_size);
    escape_for_json(out, text_slice(&visit->metadata));
    text_printf(out, ",\n");
}

static void add_weight(struct text *out, struct weight weight)
{
    text_printf(out, "\"live_bytes\": %" PRIu64 ", \"entries\": %" PRIu64 ", \"items\": %" PRIu64,
                weight.bytes, weight.entries, weight.items);
}

static void add_keys(struct text *out, const struct survey *survey)
{
    text_add_char(out, ' ');
    add_weight(out, survey->live);
    text_printf(out, ", \"missing_key_bytes_max\": %" PRIu64 ",\n \"largest_keys\": [",
                survey_doubt_bytes(survey));
    for (size_t i = 0; i < survey->key_count; i++) {
        const struct large_key *key = &survey->keys[i];
        text_add(out, slice_of(i > 0 ? ",\n  {" : "\n  {"));
        lens_add_key_members(&key->table->lens, large_key_start(key), large_key_start(key), out);
        text_printf(out, ", \"key_bytes\": %zu, \"table\": ", key->size);
        escape_for_json(out, slice_of(key->table->info.name));
        text_printf(out, ", \"group\": %" PRIu32 ", ", key->group);
        add_weight(out, key->weight);
        text_add_char(out, '}');
    }
    text_printf(out, "],\n");
}

static void add_entry_timeline(struct text *out, const struct timeline *timeline)
{
    text_printf(out, ", \"timeline_step\": %" PRId64 ",\n   \"timeline\": [", timeline->width);
    for (size_t i = 0; i < timeline->count; i++) {
        const struct bin *bin = &timeline->bins[i];
        text_printf(out,
                    "%s\n    {\"time_first\": %" PRId64 ", \"entries\": %" PRIu64
                    ", \"live_bytes\": %" PRIu64 "}",
                    i > 0 ? "," : "", timeline_start_of(timeline, bin), bin->count, bin->bytes);
    }
    text_add_char(out, ']');
}

static enum outcome add_buckets(struct text *out, sill_table *table)
{
    struct bucket_walk walk = {.table = table};
    while (bucket_walk_next(&walk)) {
        const sill_bucket_info *bucket = &walk.bucket;
        text_printf(out,
                    "%s\n    {\"time_first\": %" PRId64 ", \"time_last\": %" PRId64
                    ", \"records\": %" PRIu64 ", \"runs\": %" PRIu32 ", \"disk_bytes\": %" PRIu64
                    "}",
                    walk.count > 1 ? "," : "", bucket->time_first, bucket->time_last,
                    bucket->records, bucket->runs, bucket->disk_bytes);
        TRY(print_if_full(out));
    }
    return outcome_of(walk.status, &walk.error);
}

static enum outcome add_table(struct text *out, const struct survey *survey,
                              const struct table_survey *table)
{
    const sill_table_info *info = &table->info;
    text_printf(out, "\n  {\"name\": ");
    escape_for_json(out, slice_of(info->name));
    text_printf(out, ", \"rule\": \"%s\", \"combiner\": ", survey_rule_name(info->rule));
    escape_for_json(out, slice_of(info->combiner_name));
    text_printf(out,
                ", \"time_major\": %s,\n   \"bucket_span\": %" PRId64 ", \"horizon\": %" PRId64
                ", \"records\": %" PRIu64 ", \"runs\": %" PRIu64 ", \"disk_bytes\": %" PRIu64,
                json_boolean(info->flags & SILL_TABLE_TIME_MAJOR), info->bucket_span, info->horizon,
                table->records, table->runs, table->disk_bytes);
    if (survey_has_read_entries(survey)) {
        text_printf(out, ",\n   ");
        add_weight(out, table->live);
    }
    if (table->timeline_is_of_entries && table->timeline.count > 0) {
        add_entry_timeline(out, &table->timeline);
    }
    text_printf(out, ",\n   \"buckets\": [");
    TRY(add_buckets(out, table->table));
    text_printf(out, "]}");
    return print_if_full(out);
}

static enum outcome write_survey(struct text *out, const struct survey *survey)
{
    add_store(out, survey);
    add_checkpoints(out, survey);
    add_shown_checkpoint(out, &survey->visit);
    if (survey_has_read_entries(survey)) {
        add_keys(out, survey);
    }
    text_printf(out, " \"tables\": [");
    for (size_t i = 0; i < survey->table_count; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        TRY(add_table(out, survey, &survey->tables[i]));
    }
    text_printf(out, "]}\n");
    return print_and_clear(out);
}

enum outcome survey_print_json(const struct survey *survey)
{
    struct text out = {0};
    const enum outcome outcome = write_survey(&out, survey);
    text_free(&out);
    return outcome;
}
