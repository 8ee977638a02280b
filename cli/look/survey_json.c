/* A survey for programs: one JSON object, written piece by piece however large it is. */
#include "survey.h"

#include <inttypes.h>

#include "common/escape.h"

enum {
    PIECE_SIZE = 64 * 1024
};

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

static void add_shown_checkpoint(struct text *out, const struct survey *survey)
{
    if (!survey->has_checkpoint) {
        text_printf(out, " \"checkpoint\": null,\n");
        return;
    }
    const size_t size = survey->metadata.size;
    text_printf(out, " \"checkpoint\": %" PRId64 ", \"metadata_bytes\": %zu,\n \"metadata\": ",
                survey->checkpoint_id, size);
    escape_for_json(out,
                    (struct slice){survey->metadata.data, size < PIECE_SIZE ? size : PIECE_SIZE});
    text_printf(out, ",\n");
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
        if (out->size >= PIECE_SIZE) {
            TRY(print_and_clear(out));
        }
    }
    return outcome_of(walk.status, &walk.error);
}

static enum outcome add_table(struct text *out, const struct table_survey *table)
{
    const sill_table_info *info = &table->info;
    text_printf(out, "\n  {\"name\": ");
    escape_for_json(out, slice_of(info->name));
    text_printf(out, ", \"rule\": \"%s\", \"combiner\": ", survey_rule_name(info->rule));
    escape_for_json(out, slice_of(info->combiner_name));
    text_printf(out,
                ", \"time_major\": %s,\n   \"bucket_span\": %" PRId64 ", \"horizon\": %" PRId64
                ", \"records\": %" PRIu64 ", \"disk_bytes\": %" PRIu64 ",\n   \"buckets\": [",
                json_boolean(info->flags & SILL_TABLE_TIME_MAJOR), info->bucket_span, info->horizon,
                table->records, table->disk_bytes);
    TRY(add_buckets(out, table->table));
    text_printf(out, "]}");
    return SUCCESS;
}

static enum outcome write_survey(struct text *out, const struct survey *survey)
{
    text_printf(out, "{\"directory\": ");
    escape_for_json(out, slice_of(survey->directory));
    text_printf(out,
                ", \"groups\": %" PRIu32 ", \"group_first\": %" PRIu32 ", \"group_last\": %" PRIu32
                ",\n",
                survey->group_count, survey->groups.first, survey->groups.end - 1);
    add_checkpoints(out, survey);
    add_shown_checkpoint(out, survey);
    text_printf(out, " \"tables\": [");
    for (size_t i = 0; i < survey->table_count; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        TRY(add_table(out, &survey->tables[i]));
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
