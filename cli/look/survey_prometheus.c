/* A survey in Prometheus's text format, as for the node exporter's textfile collector. Every series
 * has the label `store`, so the files of several stores can lie side by side. */
#include <inttypes.h>

#include "common/escape.h"
#include "views.h"

struct exposition {
    const struct survey *survey;
    struct text out;
    struct text label;
    const char *metric;
    enum outcome outcome;
};

static void begin_metric(struct exposition *page, const char *name, const char *help)
{
    page->metric = name;
    text_printf(&page->out, "# HELP sill_%s %s\n# TYPE sill_%s gauge\n", name, help, name);
}

/* Its value is `page->label`, which is printable, and is left empty. */
static void add_label(struct exposition *page, const char *before)
{
    text_printf(&page->out, "%s=\"", before);
    for (size_t i = 0; i < page->label.size; i++) {
        const char c = page->label.data[i];
        text_add(&page->out, slice_of(c == '"' || c == '\\' ? "\\" : ""));
        text_add_char(&page->out, c);
    }
    text_add_char(&page->out, '"');
    page->label.size = 0;
}

static void begin_sample(struct exposition *page, const struct table_survey *table)
{
    text_printf(&page->out, "sill_%s", page->metric);
    escape_reversibly(&page->label, slice_of(page->survey->request.directory), '\0');
    add_label(page, "{store");
    if (table != NULL) {
        escape_reversibly(&page->label, slice_of(table->info.name), '\0');
        add_label(page, ",table");
    }
}

static void end_sample(struct exposition *page, uint64_t value)
{
    text_printf(&page->out, "} %" PRIu64 "\n", value);
    page->outcome = page->outcome == SUCCESS ? print_if_full(&page->out) : page->outcome;
}

static void add_single(struct exposition *page, const char *name, const char *help, uint64_t value)
{
    begin_metric(page, name, help);
    begin_sample(page, NULL);
    end_sample(page, value);
}

static void add_store(struct exposition *page)
{
    const struct survey *survey = page->survey;
    add_single(page, "folder_bytes", "All files in the store's folder.", survey->folder.bytes);
    add_single(page, "needed_bytes", "The files that the inspected checkpoint needs.",
               survey->needed_bytes);
    add_single(page, "pinned_bytes", "The files that only other checkpoints need.",
               survey->pinned_bytes);
    add_single(page, "loose_bytes", "Newer spills and bookkeeping.", survey->loose_bytes);
    add_single(page, "checkpoints", "Kept checkpoints.", survey->checkpoint_count);
    if (survey->visit.has_checkpoint) {
        add_single(page, "checkpoint_id", "The inspected checkpoint.",
                   (uint64_t)survey->visit.checkpoint.id);
    }
}

/* A uint64_t in a struct. */
struct figure {
    const char *name;
    const char *help;
    size_t offset;
    bool needs_entries;
};

static uint64_t figure_in(const void *whole, const struct figure *figure)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)whole + figure->offset, sizeof value);
    return value;
}

static void add_checkpoints(struct exposition *page)
{
    static const struct figure figures[] = {
        {"checkpoint_disk_bytes", "The files that a checkpoint needs.",
         offsetof(sill_checkpoint_info, disk_bytes), false},
        {"checkpoint_exclusive_bytes", "Those of them that no other checkpoint needs.",
         offsetof(sill_checkpoint_info, exclusive_bytes), false},
    };
    for (const struct figure *figure = figures; figure < figures + COUNT_OF(figures); figure++) {
        begin_metric(page, figure->name, figure->help);
        for (size_t i = 0; i < page->survey->checkpoint_count; i++) {
            const sill_checkpoint_info *info = &page->survey->checkpoints[i];
            begin_sample(page, NULL);
            text_printf(&page->out, ",checkpoint=\"%" PRId64 "\",token=\"%016" PRIx64 "\"",
                        info->id, info->token);
            end_sample(page, figure_in(info, figure));
        }
    }
}

static void add_tables(struct exposition *page)
{
    static const struct figure figures[] = {
        {"table_disk_bytes", "A table's runs, compressed.",
         offsetof(struct table_survey, disk_bytes), false},
        {"table_buckets", "Its buckets.", offsetof(struct table_survey, bucket_count), false},
        {"table_runs", "The sorted runs of all its buckets.", offsetof(struct table_survey, runs),
         false},
        {"table_records", "Its stored records, with old versions and deletes.",
         offsetof(struct table_survey, records), false},
        {"table_entries", "Its live entries.", offsetof(struct table_survey, live.entries), true},
        {"table_live_bytes", "Their keys, fields and values, before compression.",
         offsetof(struct table_survey, live.bytes), true},
    };
    const struct survey *survey = page->survey;
    for (const struct figure *figure = figures; figure < figures + COUNT_OF(figures); figure++) {
        if (figure->needs_entries && !survey_has_read_entries(survey)) {
            continue;
        }
        begin_metric(page, figure->name, figure->help);
        for (size_t i = 0; i < survey->table_count; i++) {
            begin_sample(page, &survey->tables[i]);
            end_sample(page, figure_in(&survey->tables[i], figure));
        }
    }
}

/* The rank keeps apart keys that start alike. */
static void add_keys(struct exposition *page)
{
    begin_metric(page, "key_live_bytes", "The live data of the largest keys.");
    for (size_t i = 0; i < page->survey->key_count; i++) {
        const struct large_key *key = &page->survey->keys[i];
        begin_sample(page, key->table);
        text_printf(&page->out, ",rank=\"%zu\"", i + 1);
        lens_add_key(&key->table->lens, large_key_start(key), &page->label);
        add_label(page, ",key");
        end_sample(page, key->weight.bytes);
    }
}

enum outcome survey_print_prometheus(const struct survey *survey)
{
    struct exposition page = {.survey = survey};
    add_store(&page);
    add_checkpoints(&page);
    add_tables(&page);
    if (survey_has_read_entries(survey)) {
        add_keys(&page);
    }
    const enum outcome outcome =
        page.outcome == SUCCESS ? print(text_slice(&page.out)) : page.outcome;
    text_free(&page.out);
    text_free(&page.label);
    return outcome;
}
