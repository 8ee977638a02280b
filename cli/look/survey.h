/* What a store holds, learned without a lock and without reading its entries. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "common/report.h"

struct table_survey {
    sill_table *table;
    sill_table_info info;
    uint64_t bucket_count;
    uint64_t records;
    uint64_t disk_bytes;
};

/* Starts from all zeros and ends with survey_close(). */
struct survey {
    const char *directory;
    sill_pool *pool;
    sill_store *store;
    uint32_t group_count;
    sill_groups groups; /* Those that it owns. */
    sill_checkpoint_info *checkpoints;
    size_t checkpoint_count;

    /* The checkpoint whose metadata and tables follow. A store may have none yet. */
    bool has_checkpoint;
    int64_t checkpoint_id;
    sill_buffer metadata;
    struct table_survey *tables;
    size_t table_count;
};

/* `checkpoint_id` may be SILL_CHECKPOINT_CURRENT. */
enum outcome survey_open(struct survey *survey, const char *directory, int64_t checkpoint_id);
void survey_close(struct survey *survey);

/* A table may have any number of buckets, so they are walked, not kept. Start with only `table`
 * set. Once there is no next one, `status` is SILL_OK or says what failed. */
struct bucket_walk {
    sill_table *table;
    sill_bucket_info bucket;
    uint64_t count; /* Of the buckets so far, this one included. */
    sill_status status;
    sill_error error;
};
bool bucket_walk_next(struct bucket_walk *walk);

const char *survey_rule_name(uint32_t rule);

/* Each writes the survey to standard output. */
enum outcome survey_print_text(const struct survey *survey);
enum outcome survey_print_json(const struct survey *survey);

#endif
