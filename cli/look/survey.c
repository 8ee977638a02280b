#include "survey.h"

#include <stdlib.h>

#include "visit.h"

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
        const sill_status status = sill_checkpoint_at(survey->store, i, &info, error);
        if (status != SILL_OK) {
            return status == SILL_NOT_FOUND ? SILL_OK : status;
        }
        survey->checkpoints = reallocate(survey->checkpoints, i + 1, sizeof info);
        survey->checkpoints[survey->checkpoint_count++] = info;
    }
}

static sill_status measure_table(struct table_survey *table, sill_error *error)
{
    struct bucket_walk walk = {.table = table->table};
    while (bucket_walk_next(&walk)) {
        table->records += walk.bucket.records;
        table->disk_bytes += walk.bucket.disk_bytes;
    }
    if (walk.status != SILL_OK) {
        *error = walk.error;
        return walk.status;
    }
    table->bucket_count = walk.count;
    return sill_table_get_info(table->table, &table->info, error);
}

static sill_status list_tables(struct survey *survey, sill_error *error)
{
    for (size_t i = 0;; i++) {
        struct table_survey table = {.info = SILL_TABLE_INFO_INIT};
        sill_status status = sill_table_at(survey->store, i, &table.table, error);
        if (status == SILL_OK) {
            status = measure_table(&table, error);
        }
        if (status != SILL_OK) {
            return status == SILL_NOT_FOUND ? SILL_OK : status;
        }
        survey->tables = reallocate(survey->tables, i + 1, sizeof table);
        survey->tables[survey->table_count++] = table;
    }
}

static sill_status describe_store(struct survey *survey, int64_t checkpoint_id, sill_error *error)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_status status =
        sill_checkpoint_find(survey->store, checkpoint_id, 0, &info, &survey->metadata, error);
    survey->has_checkpoint = status == SILL_OK;
    survey->checkpoint_id = info.id;
    if (status != SILL_OK && status != SILL_NOT_FOUND) {
        return status;
    }
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    status = sill_store_get_stats(survey->store, &stats, error);
    survey->group_count = stats.group_count;
    survey->groups = stats.groups;
    return status;
}

static sill_status attempt(struct survey *survey, int64_t checkpoint_id, sill_error *error)
{
    sill_status status = visit_open_store(survey->pool, survey->directory, checkpoint_id,
                                          SILL_STORE_READ_ONLY, &survey->store, error);
    if (status == SILL_OK) {
        status = describe_store(survey, checkpoint_id, error);
    }
    if (status == SILL_OK) {
        status = list_checkpoints(survey, error);
    }
    return status == SILL_OK ? list_tables(survey, error) : status;
}

enum outcome survey_open(struct survey *survey, const char *directory, int64_t checkpoint_id)
{
    sill_error error = {0};
    sill_status status = SILL_GONE;
    for (int i = 0; i < VISIT_ATTEMPTS_MAX && status == SILL_GONE; i++) {
        survey_close(survey);
        survey->directory = directory;
        TRY(visit_open_pool(&survey->pool));
        status = attempt(survey, checkpoint_id, &error);
    }
    return outcome_of(status, &error);
}

void survey_close(struct survey *survey)
{
    free(survey->tables);
    free(survey->checkpoints);
    sill_buffer_free(&survey->metadata);
    sill_store_close(survey->store);
    sill_pool_close(survey->pool);
    *survey = (struct survey){0};
}
