/* A table's buckets. Everything here needs the store's lock. */
#ifndef STORE_BUCKET_H
#define STORE_BUCKET_H

#include "store/blob.h"
#include "store/layer.h"

struct floor;

struct bucket {
    struct time_range times;
    struct contents *contents; /* Set while there is an active table. */
    struct list active_link;
    struct list changed_link;
    struct hot *active;    /* NULL until the first write after a freeze. */
    struct layer **layers; /* Oldest first. */
    size_t layer_count;
    size_t layer_capacity;
    int64_t number;
    uint64_t entry_count; /* In a counted table, until the horizon enters the bucket. */
    bool uncounted;       /* A rescale has cut it, and nothing has counted it since. */
    struct charge charge;
    struct floor *floors; /* One for each group, once sill_table_earliest() has been here. */
    bool written;         /* By the batch at hand. */

    /* What reads have paid since the last merge, which says whether another is worth it. */
    uint64_t probes;
    uint64_t dead_skipped;
    bool wants_full_merge;
};

/* All that one table holds, live or in a snapshot. */
struct contents {
    struct schema *schema;   /* NULL if the table does not exist. */
    struct bucket **buckets; /* By time. */
    size_t bucket_count;
    struct bucket *
        *bucket_memory; /* A purge moves `buckets` along in it, rather than every bucket. */
    size_t bucket_capacity;
    struct bucket *recent[2];
    int64_t horizon; /* Of every group. After a rescale some may have a higher one. */
    int64_t highest_horizon;
    struct blob *horizons; /* Shares, until the horizon has passed them all. */
    int64_t time_hint;
    size_t frozen_count; /* Of the last table that was frozen: a guess at the next. */
    size_t frozen_bytes;
    struct blob *metadata; /* Shares. */
};

/* Takes the caller's reference to the schema. */
void contents_init(struct contents *contents, struct schema *schema);
/* Leaves a table that does not exist. */
void contents_free(sill_store *store, struct contents *contents);
/* Shares the layers of `from`, which has no active tables. On failure `to` is still to be freed. */
sill_status contents_copy(sill_store *store, struct contents *to, const struct contents *from,
                          sill_error *error);

/* The index of the first bucket that does not end before `time`. */
size_t contents_bucket_index(const struct contents *contents, int64_t time);
struct bucket *contents_search_bucket(struct contents *contents, int64_t time);

static inline bool bucket_holds(const struct bucket *bucket, int64_t time)
{
    return bucket != NULL && time >= bucket->times.first && time <= bucket->times.last;
}

/* The bucket of `time`, or NULL. Streams write to one or two at a time. */
static inline struct bucket *contents_find_bucket(struct contents *contents, int64_t time)
{
    if (bucket_holds(contents->recent[0], time)) {
        return contents->recent[0];
    }
    return bucket_holds(contents->recent[1], time) ? contents->recent[1]
                                                   : contents_search_bucket(contents, time);
}

/* Finds the bucket of `time`, or makes it. */
sill_status contents_get_bucket(sill_store *store, struct contents *contents, int64_t time,
                                struct bucket **bucket, sill_error *error);
void contents_remove_buckets(sill_store *store, struct contents *contents, size_t index,
                             size_t count);
void contents_remove_bucket(sill_store *store, struct contents *contents, struct bucket *bucket);

/* Takes the caller's reference to the layer, unless it fails. */
sill_status bucket_push_layer(sill_store *store, struct bucket *bucket, struct layer *layer,
                              sill_error *error);

/* Levels count the layers from the oldest, and then the active table. Either may give NULL. */
static inline struct hot *bucket_hot_at(const struct bucket *bucket, size_t level)
{
    return level < bucket->layer_count ? bucket->layers[level]->hot : bucket->active;
}

static inline struct run *bucket_run_at(const struct bucket *bucket, size_t level)
{
    return level < bucket->layer_count ? bucket->layers[level]->run : NULL;
}

static inline bool bucket_is_empty(const struct bucket *bucket)
{
    const struct hot *active = bucket->active;
    return bucket->layer_count == 0 && (active == NULL || active->deletes == active->count);
}

sill_status bucket_activate(sill_store *store, struct contents *contents, struct bucket *bucket,
                            sill_error *error);
/* Makes the active table, if there is one, a layer, and has it written. An empty bucket is removed
 * instead. */
sill_status bucket_freeze(sill_store *store, struct bucket *bucket, sill_error *error);
sill_status buckets_freeze_all(sill_store *store, sill_error *error);

/* Has the next look for merges include the bucket. */
static inline void bucket_note_change(sill_store *store, struct bucket *bucket)
{
    if (list_is_empty(&bucket->changed_link)) {
        list_move_last(&store->changed_buckets, &bucket->changed_link);
    }
}

/* The times that its entries lie between, which may be far fewer than it is for. */
struct time_range bucket_stored_times(const struct bucket *bucket);

/* Stored entries, with old versions and deletes; and the bytes of its runs. */
uint64_t bucket_records(const struct bucket *bucket);
uint64_t bucket_disk_bytes(const struct bucket *bucket);

#endif
