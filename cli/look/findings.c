/* The usual reasons for a large store, each said only where it explains a good part of this one. */
#include <inttypes.h>
#include <stdlib.h>

#include "views.h"

#define NOTABLE_SHARE 0.2
#define NOTABLE_KEY_SHARE 0.05

enum {
    LABEL_COLUMNS = 60,
    UNPURGED_BUCKETS_MIN = 8,
    TRIFLE_BYTES = 256 * 1024 /* The overhead of a few small files. */
};

static bool is_notable(const struct survey *survey, uint64_t disk_bytes)
{
    return disk_bytes > TRIFLE_BYTES && share_of(disk_bytes, survey->folder.bytes) >= NOTABLE_SHARE;
}

static void add_table_name(struct text *out, const char *before, const struct table_survey *table)
{
    text_add(out, slice_of(before));
    table_add_label(table, LABEL_COLUMNS, out);
}

static void explain_keys(const struct survey *survey, struct text *out)
{
    if (survey->key_count == 0) {
        return;
    }
    const struct large_key *key = &survey->keys[0];
    const double share = share_of(key->weight.bytes, survey->live.bytes);
    if (share >= NOTABLE_KEY_SHARE) {
        text_add(out, slice_of("The key "));
        large_key_add_label(key, LABEL_COLUMNS, out);
        add_table_name(out, " in ", key->table);
        text_printf(out, " holds %s, %.0f%% of the live data.\n",
                    size_label(key->weight.bytes).string, 100 * share);
    } else {
        text_printf(out,
                    "No key stands out: the largest holds %s of the %s that are live, in %" PRIu64
                    " entries.\n",
                    size_label(key->weight.bytes).string, size_label(survey->live.bytes).string,
                    survey->live.entries);
    }
}

static void explain_table(const struct survey *survey, const struct table_survey *table,
                          struct text *out)
{
    const sill_table_info *info = &table->info;
    const uint64_t dead =
        table->records > table->live.entries ? table->records - table->live.entries : 0;
    if (survey_has_read_entries(survey) && info->rule == SILL_RULE_REPLACE &&
        share_of(dead, table->records) >= NOTABLE_SHARE) {
        add_table_name(out, "In ", table);
        text_printf(out,
                    ", %.0f%% of the records are old versions, deletes or purged, and wait for a "
                    "merge.\n",
                    100 * share_of(dead, table->records));
    }
    if (table->lens.host == HOST_UNKNOWN && info->horizon == INT64_MIN &&
        table->bucket_count >= UNPURGED_BUCKETS_MIN) {
        add_table_name(out, "The table ", table);
        text_printf(out, " has %" PRIu64 " buckets and has never been purged.\n",
                    table->bucket_count);
    }
}

static void explain_tables(const struct survey *survey, struct text *out)
{
    const struct table_survey **tables = survey_tables_by_size(survey);
    uint64_t table_bytes = 0;
    for (size_t i = 0; tables[i] != NULL; i++) {
        table_bytes += tables[i]->disk_bytes;
    }
    if (tables[0] == NULL) {
        text_printf(out, "Checkpoint %" PRId64 " holds no entries%s.\n",
                    survey->visit.checkpoint.id,
                    survey->checkpoint_count > 1 ? "; --checkpoint shows another" : "");
    } else if (tables[1] != NULL && share_of(tables[0]->disk_bytes, table_bytes) >= 0.5) {
        add_table_name(out, "The table ", tables[0]);
        text_printf(out, " takes %.0f%% of what all tables have on disk.\n",
                    100 * share_of(tables[0]->disk_bytes, table_bytes));
    }
    for (size_t i = 0; tables[i] != NULL && is_notable(survey, tables[i]->disk_bytes); i++) {
        explain_table(survey, tables[i], out);
    }
    if (survey->needed_bytes > table_bytes &&
        is_notable(survey, survey->needed_bytes - table_bytes)) {
        text_printf(out,
                    "%s of this checkpoint's files is padding, or state that is purged or of other "
                    "key groups; a file goes only as a whole.\n",
                    size_label(survey->needed_bytes - table_bytes).string);
    }
    free((void *)tables);
}

static void explain_run(const struct survey *survey, struct text *out)
{
    const struct slice metadata = text_slice(&survey->visit.metadata);
    if (survey->host == HOST_RUN && survey->needed_bytes > 0 &&
        run_option(metadata, "--delay").data == NULL &&
        !slice_is(run_option(metadata, "--window"), "global")) {
        text_add(out, slice_of("The run has no --delay, so it keeps every window until its input "
                               "ends.\n"));
    }
}

static void explain_disk(const struct survey *survey, struct text *out)
{
    if (is_notable(survey, survey->pinned_bytes)) {
        const char *remedy = survey->host == HOST_RUN
                                 ? ", which a lower --keep would free"
                                 : ", which comes back when a commit drops them";
        /* Seen from an older checkpoint, the others include the one that must stay. */
        const bool is_newest = survey->checkpoints[survey->checkpoint_count - 1].token ==
                               survey->visit.checkpoint.token;
        text_printf(out, "Other checkpoints pin %s%s.\n", size_label(survey->pinned_bytes).string,
                    is_newest ? remedy : "");
    }
    if (is_notable(survey, survey->loose_bytes)) {
        text_printf(out,
                    "%s is in no checkpoint: a running writer's newer spills, what a crash left "
                    "for the next writer to delete, or files that are not Sill's.\n",
                    size_label(survey->loose_bytes).string);
    }
}

void survey_add_findings(const struct survey *survey, struct text *out)
{
    if (!survey->visit.has_checkpoint) {
        text_printf(out, "It has %" PRIu64 " spilled file%s but no checkpoint: %s.\n",
                    survey->folder.run_files, plural(survey->folder.run_files),
                    folder_advice_without_checkpoint(survey->request.directory));
        return;
    }
    explain_keys(survey, out);
    explain_tables(survey, out);
    explain_run(survey, out);
    explain_disk(survey, out);
}
