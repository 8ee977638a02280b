#include "survey.h"

#include <stdlib.h>

#include "census.h"

bool bucket_walk_next(struct bucket_walk *walk)
{
    if (walk->count > 0 && walk->bucket.time_last == INT64_MAX) {
        return false;
    }
    const int64_t time = walk->count > 0 ? walk->bucket.time_last + 1 : INT64_MIN;
    walk->bucket = (sill_bucket_info)SILL_BUCKET_INFO_INIT;
    const sill_status status =
        sill_table_find_bucket(walk->table, time, &walk->bucket, &walk->error);
    walk->status = status == SILL_NOT_FOUND ? SILL_OK : status;
    walk->count += status == SILL_OK;
    return status == SILL_OK;
}

const char *survey_rule_name(uint32_t rule)
{
    return rule == SILL_RULE_APPEND ? "append" : rule == SILL_RULE_COMBINE ? "combine" : "replace";
}

static sill_status list_checkpoints(struct survey *survey, sill_error *error)
{
    for (size_t i = 0;; i++) {
        sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
        const sill_status status = sill_store_checkpoint_at(survey->visit.store, i, &info, error);
        if (status != SILL_OK) {
            return status == SILL_NOT_FOUND ? SILL_OK : status;
        }
        survey->checkpoints = reallocate(survey->checkpoints, i + 1, sizeof info);
        survey->checkpoints[survey->checkpoint_count++] = info;
    }
}

static sill_status measure_buckets(struct table_survey *table, sill_error *error)
{
    struct bucket_walk walk = {.table = table->table};
    while (bucket_walk_next(&walk)) {
        const sill_bucket_info *bucket = &walk.bucket;
        table->runs += bucket->runs;
        table->records += bucket->records;
        table->disk_bytes += bucket->disk_bytes;
        if (!table->timeline_is_of_entries && table->timeline.width > 0) {
            timeline_add(&table->timeline, bucket->time_last, bucket->disk_bytes, bucket->records);
        }
    }
    table->bucket_count = walk.count;
    *error = walk.error;
    return walk.status;
}

static sill_status measure_table(const struct survey *survey, struct table_survey *table,
                                 sill_error *error)
{
    const sill_status status = sill_table_get_info(table->table, &table->info, error);
    if (status != SILL_OK) {
        return status;
    }
    table->lens = visit_lens(&survey->visit, table->table, survey->request.unit_ns);
    const int64_t span = table->info.bucket_span;
    const bool buckets_tell_time = table->lens.window_size == 0 && span > 0 && span < INT64_MAX;
    table->timeline_is_of_entries =
        survey_has_read_entries(survey) && !(buckets_tell_time && table->info.bucket_count > 1);
    table->timeline = (struct timeline){.width = table->timeline_is_of_entries ? 1
                                                 : buckets_tell_time           ? span
                                                                               : 0,
                                        .unit_ns = table->lens.unit_ns};
    return measure_buckets(table, error);
}

static sill_status list_tables(struct survey *survey, sill_error *error)
{
    sill_table *handle = NULL;
    sill_status status = SILL_OK;
    for (size_t i = 0;
         (status = sill_store_table_at(survey->visit.store, i, &handle, error)) == SILL_OK; i++) {
        survey->tables = reallocate(survey->tables, ++survey->table_count, sizeof *survey->tables);
        struct table_survey *table = &survey->tables[i];
        *table = (struct table_survey){.table = handle, .info = SILL_TABLE_INFO_INIT};
        status = measure_table(survey, table, error);
        if (status != SILL_OK) {
            return status;
        }
        survey->host = table->lens.host != HOST_UNKNOWN ? table->lens.host : survey->host;
    }
    return status == SILL_NOT_FOUND ? SILL_OK : status;
}

static sill_status measure_store(struct survey *survey, sill_error *error)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    const sill_status status = sill_store_get_stats(survey->visit.store, &stats, error);
    survey->group_count = stats.group_count;
    survey->groups = stats.groups;
    survey->host = folder_is_flinks(survey->request.directory) ? HOST_FLINK : HOST_UNKNOWN;
    survey->folder = folder_measure(survey->request.directory);
    if (survey->folder.bytes < stats.disk_bytes) { /* The writer has deleted some since. */
        survey->folder.bytes = stats.disk_bytes;
    }
    survey->needed_bytes = survey->visit.checkpoint.disk_bytes;
    survey->pinned_bytes = stats.disk_bytes - survey->needed_bytes;
    survey->loose_bytes = survey->folder.bytes - stats.disk_bytes;
    return status;
}

static sill_status read_entries(struct survey *survey, sill_error *error)
{
    sill_status status = SILL_OK;
    survey->keys = allocate(survey->request.keys_wanted, sizeof *survey->keys);
    for (size_t i = 0; i < survey->table_count && status == SILL_OK; i++) {
        struct table_survey *table = &survey->tables[i];
        status = census_take(survey, table, error);
        const bool has_no_times = table->timeline_is_of_entries && table->timeline.count == 1 &&
                                  table->timeline.bins[0].number == 0;
        table->timeline.count = has_no_times ? 0 : table->timeline.count;
    }
    return status;
}

static sill_status attempt(struct survey *survey, sill_error *error)
{
    const struct survey_request *request = &survey->request;
    const bool reads = survey_has_read_entries(survey);
    sill_status status =
        visit_begin(&survey->visit, request->directory, request->checkpoint_id, reads, error);
    status = status == SILL_OK ? measure_store(survey, error) : status;
    status = status == SILL_OK ? list_checkpoints(survey, error) : status;
    status = status == SILL_OK ? list_tables(survey, error) : status;
    return status == SILL_OK && reads ? read_entries(survey, error) : status;
}

enum outcome survey_take(struct survey *survey)
{
    sill_error error = {0};
    sill_status status = SILL_GONE;
    for (int i = 0; i < VISIT_ATTEMPTS_MAX && status == SILL_GONE; i++) {
        survey_close(survey);
        status = attempt(survey, &error);
    }
    return visit_outcome_of(survey->request.directory, status, &error);
}

void survey_close(struct survey *survey)
{
    for (size_t i = 0; i < survey->table_count; i++) {
        timeline_free(&survey->tables[i].timeline);
    }
    free(survey->tables);
    free(survey->keys);
    free(survey->checkpoints);
    visit_end(&survey->visit);
    *survey = (struct survey){.request = survey->request};
}
