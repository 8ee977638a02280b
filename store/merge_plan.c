#include "store/merge_plan.h"

#include "store/file_plan.h"

enum {
    PROBES_BETWEEN_LOOKS = 4096,
    PROBES_PER_ENTRY_MERGED = 2,
    PROBES_PER_ENTRY_REWRITTEN = 4,
    BYTES_LIKE_AN_ENTRY = 64,
    JOB_TASKS_MAX = 1024
};
#define TINY_RUN_BYTES (128 * KIB)
#define JOB_BYTES (8 * MIB)
#define CURSOR_BYTES (21 * KIB)

struct choice {
    size_t first;
    size_t count;
    uint64_t bytes;
    uint64_t largest_bytes;
    uint64_t entries;
    uint64_t deletes;
};

static void extend(struct choice *choice, const struct run *run)
{
    choice->count++;
    choice->bytes += run->disk_bytes;
    choice->largest_bytes = size_max(choice->largest_bytes, run->disk_bytes);
    choice->entries += run->entries;
    choice->deletes += run->deletes;
}

static bool can_extend(const struct choice *choice, const struct bucket *bucket)
{
    const size_t next = choice->first + choice->count;
    return choice->count < MERGE_FAN_IN_MAX && next < bucket->layer_count &&
           layer_can_merge(bucket->layers[next]);
}

static bool is_whole(const struct bucket *bucket, const struct choice *choice)
{
    return choice->count == size_min(bucket->layer_count, MERGE_FAN_IN_MAX);
}

/* From the oldest run on, which is the only merge that can drop deletes. */
static bool choose_full(const struct bucket *bucket, struct choice *choice)
{
    *choice = (struct choice){0};
    while (can_extend(choice, bucket)) {
        extend(choice, bucket->layers[choice->count]->run);
    }
    if (choice->count == 0) {
        return false;
    }
    const struct schema *schema = bucket->layers[0]->schema;

    const bool has_doubled = schema->bucket_span == 0 && schema->rule != SILL_RULE_APPEND &&
                             choice->count >= 4 &&
                             choice->bytes >= 2 * bucket->layers[0]->run->disk_bytes;
    return (bucket->wants_full_merge && is_whole(bucket, choice)) ||
           choice->deletes * 3 >= choice->entries || has_doubled;
}

/* Past this many runs a scan's cursors sleep, and it decompresses a block for every entry. */
static size_t runs_max(const sill_store *store)
{
    return size_min(store->pool->reader_bytes_max / CURSOR_BYTES, 384);
}

bool merge_plan_is_behind(const sill_store *store, const struct bucket *bucket)
{
    return bucket->layer_count >= runs_max(store);
}

/* How many times larger than its largest input a merge's output is. An entry is rewritten once for
 * each such factor that its bucket grows by. */
static double gain(const struct choice *choice)
{
    return (double)choice->bytes / (double)size_max(choice->largest_bytes, 1);
}

/* The probes that must have been spent on the bucket before reads are the reason for a merge. One
 * that mostly rewrites a single run pays its full cost, out of the share that it would save. */
static uint64_t price_in_probes(const struct bucket *bucket, const struct choice *choice)
{
    if (gain(choice) >= 2.5 || choice->count < 2) {
        return choice->entries * PROBES_PER_ENTRY_MERGED;
    }
    const uint64_t work = size_max(choice->entries, choice->bytes / BYTES_LIKE_AN_ENTRY);
    return work * PROBES_PER_ENTRY_REWRITTEN * (bucket->layer_count - 1) / (choice->count - 1);
}

static bool is_worth_it(const sill_store *store, const struct bucket *bucket,
                        const struct choice *choice)
{
    const double factor = gain(choice);
    return (choice->count >= 2 && bucket->probes >= price_in_probes(bucket, choice)) ||
           (factor >= 4 && choice->count >= 8 && choice->largest_bytes < TINY_RUN_BYTES) ||
           (factor >= 8 && bucket->layer_count >= runs_max(store) / 3 * 2) ||
           (choice->count >= 8 && merge_plan_is_behind(store, bucket));
}

static bool choose_tier(const sill_store *store, const struct bucket *bucket, struct choice *best)
{
    *best = (struct choice){0};
    for (size_t first = 0; first + 1 < bucket->layer_count; first++) {
        struct choice choice = {.first = first};
        while (can_extend(&choice, bucket)) {
            extend(&choice, bucket->layers[first + choice.count]->run);
            if (is_worth_it(store, bucket, &choice) && gain(&choice) > gain(best)) {
                *best = choice;
            }
        }
    }
    return best->count > 0;
}

/* A timed bucket will soon go whole, but nothing else would free what a purge hid in an untimed
 * one. Times are taken to be spread evenly over a run. */
static bool choose_purged(const struct bucket *bucket, struct choice *choice)
{
    for (size_t i = 0; i < bucket->layer_count; i++) {
        const struct layer *layer = bucket->layers[i];
        const int64_t horizon = layer->schema->owner->contents.horizon;
        if (layer->schema->bucket_span == 0 && layer_can_merge(layer) &&
            layer->run->time_first < horizon &&
            layer->run->time_first / 2 + layer->run->time_last / 2 <= horizon) {
            *choice = (struct choice){.first = i};
            extend(choice, layer->run);
            return true;
        }
    }
    return false;
}

static sill_status plan_bucket(struct job *job, struct bucket *bucket, sill_error *error)
{
    struct choice choice;
    if (choose_full(bucket, &choice)) {
        bucket->wants_full_merge &= !is_whole(bucket, &choice);
    } else if (!choose_purged(bucket, &choice) && !choose_tier(job->store, bucket, &choice)) {
        return SILL_OK;
    }
    bucket->probes -= size_min(bucket->probes, price_in_probes(bucket, &choice));
    return job_add_merge(job, bucket, choice.first, choice.count, error);
}

static bool is_full(const struct job *job)
{
    return job->input_bytes >= JOB_BYTES || job->task_count >= JOB_TASKS_MAX;
}

sill_status merge_plan(struct job *job, sill_error *error)
{
    struct list *changed = &job->store->changed_buckets;
    while (!list_is_empty(changed) && !is_full(job)) {
        struct bucket *bucket = CONTAINER_OF(changed->next, struct bucket, changed_link);
        TRY(plan_bucket(job, bucket, error));
        list_remove(&bucket->changed_link);
    }
    return job->task_count == 0 ? file_plan(job, error) : SILL_OK;
}

void merge_plan_note_probes(sill_table *table, struct bucket *bucket, uint64_t probes)
{
    const uint64_t before = bucket->probes;
    bucket->probes += probes;
    struct choice choice;
    if (before / PROBES_BETWEEN_LOOKS != bucket->probes / PROBES_BETWEEN_LOOKS &&
        !table->in_snapshot && !store_is_read_only(table->store) &&
        choose_tier(table->store, bucket, &choice)) {
        bucket_note_change(table->store, bucket);
        store_schedule(table->store);
    }
}

void merge_plan_note_purge(sill_table *table)
{
    struct choice choice;
    if (choose_purged(table->contents.buckets[0], &choice)) {
        bucket_note_change(table->store, table->contents.buckets[0]);
        store_schedule(table->store);
    }
}
