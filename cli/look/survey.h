/* What a store holds, learned without a lock. The views of `sill inspect` only lay it out. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "folder.h"
#include "timeline.h"
#include "visit.h"

enum {
    LARGEST_KEYS_MAX = 1000,
    KEY_KEPT_SIZE_MAX = 256
};

/* Of live entries. Their bytes are those of keys, fields and values, before compression. */
struct weight {
    uint64_t bytes;
    uint64_t entries;
    uint64_t items; /* Values, the items of lists, and partial results. */
};

struct table_survey {
    sill_table *table;
    sill_table_info info;
    struct lens lens;
    uint64_t bucket_count;
    uint64_t runs;
    uint64_t records;
    uint64_t disk_bytes;
    struct weight live;

    /* The disk bytes and records of its buckets or, where those say nothing about time, the bytes
     * and the number of its entries. */
    struct timeline timeline;
    bool timeline_is_of_entries;
};

/* All that one key has in one table, over all times and fields. */
struct large_key {
    const struct table_survey *table;
    uint32_t group;
    struct weight weight;
    size_t size;
    char start[KEY_KEPT_SIZE_MAX];
};

static inline struct slice large_key_start(const struct large_key *key)
{
    return (struct slice){key->start,
                          key->size < sizeof key->start ? key->size : sizeof key->start};
}

struct survey_request {
    const char *directory;
    int64_t checkpoint_id; /* May be SILL_CHECKPOINT_CURRENT. */
    size_t keys_wanted;    /* With 0, no entry is read. */
    int64_t unit_ns;       /* If not 0, it overrules the host's. */
};

/* Starts with only `request` set, and ends with survey_close(). */
struct survey {
    struct survey_request request;
    struct visit visit; /* The tables and keys are those of its checkpoint. */
    enum host host;
    uint32_t group_count;
    sill_groups groups; /* Those that it owns. */
    sill_checkpoint_info *checkpoints;
    size_t checkpoint_count;

    /* The folder's bytes, in three parts. */
    struct folder_size folder;
    uint64_t needed_bytes; /* By the visit's checkpoint. */
    uint64_t pinned_bytes; /* By other checkpoints alone. */
    uint64_t loose_bytes;  /* By none. */

    struct table_survey *tables; /* By name. */
    size_t table_count;

    struct weight live;
    struct large_key *keys; /* The largest first. */
    size_t key_count;
    uint64_t unlisted_bytes_max; /* If above the last key's bytes, one that large may be missing. */
};

enum outcome survey_take(struct survey *survey);
void survey_close(struct survey *survey);

static inline bool survey_has_read_entries(const struct survey *survey)
{
    return survey->request.keys_wanted > 0;
}

/* 0 if the keys are known to be the largest. */
static inline uint64_t survey_doubt_bytes(const struct survey *survey)
{
    const uint64_t last =
        survey->key_count > 0 ? survey->keys[survey->key_count - 1].weight.bytes : 0;
    return survey->unlisted_bytes_max > last ? survey->unlisted_bytes_max : 0;
}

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

#endif
