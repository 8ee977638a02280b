#include "store/file_plan.h"

#include <stdlib.h>
#include <unistd.h>

#include "store/merge_plan.h"

/* A writer cuts files only at twice this, so a job makes at most one that is tiny again. */
#define TINY_LIVE_BYTES (128 * KIB)
enum {
    TINY_FILES_MAX = 16,
    TINY_FILES_GAIN = 4
};

/* A file's mark is first its live bytes plus one, and then one of these. 0 is a file not yet met.
 */
#define MARK_PINNED (UINT64_MAX / 2) /* Or more. It has part of a long run, or a job's input. */
#define MARK_CHOSEN UINT64_MAX

struct survey {
    struct heap *heap;
    struct run_file **files;
    size_t count;
    size_t capacity;
};

static sill_status note_layer(struct survey *survey, const struct layer *layer, sill_error *error)
{
    const struct run *run = layer->run;
    for (size_t i = 0; i < run->part_count; i++) {
        struct run_file *file = run->parts[i].file;
        if (file->mark == 0) {
            if (!ARRAY_RESERVE(survey->heap, survey->files, survey->capacity, survey->count + 1)) {
                return error_no_memory(error);
            }
            survey->files[survey->count++] = file;
            file->mark = 1;
        }
        file->mark = run->part_count > 1 || !layer_can_merge(layer) ? MARK_PINNED
                                                                    : file->mark + run->disk_bytes;
    }
    return SILL_OK;
}

static sill_status note_layers(struct survey *survey, struct list *layers, sill_error *error)
{
    LIST_EACH (link, layers) {
        const struct layer *layer = CONTAINER_OF(link, struct layer, link);
        TRY(layer->home != NULL ? note_layer(survey, layer, error) : SILL_OK);
    }
    return SILL_OK;
}

static int by_live_bytes(const void *a, const void *b)
{
    const struct run_file *left = *(struct run_file *const *)a;
    const struct run_file *right = *(struct run_file *const *)b;
    return left->mark != right->mark ? COMPARE(left->mark, right->mark)
                                     : COMPARE(left->identity.number, right->identity.number);
}

/* Returns whether it chose any. */
static bool choose_files(const struct survey *survey)
{
    struct run_file **files = survey->files;
    qsort(files, survey->count, ARRAY_ITEM_SIZE(files), by_live_bytes);
    /* As with runs, the smallest are joined only if that makes a file several times as large. */
    size_t tiny_count = 0;
    size_t joined_count = 0;
    for (uint64_t total = 0;
         tiny_count < survey->count && files[tiny_count]->mark < TINY_LIVE_BYTES;) {
        total += files[tiny_count++]->mark;
        if (total >= files[tiny_count - 1]->mark * TINY_FILES_GAIN) {
            joined_count = tiny_count;
        }
    }
    /* In a smaller file, LMDB's own pages could pass for dead runs, and again after a rewrite. */
    const size_t least_size = size_max(2 * TINY_LIVE_BYTES, 16 * (size_t)sysconf(_SC_PAGESIZE));
    bool any = false;
    for (size_t i = 0; i < survey->count; i++) {
        const uint64_t size = files[i]->identity.size;
        if ((tiny_count > TINY_FILES_MAX && i < joined_count) ||
            (size >= least_size && files[i]->mark < size / 4)) {
            files[i]->mark = MARK_CHOSEN;
            any = true;
        }
    }
    return any;
}

static bool is_chosen(const struct layer *layer)
{
    return layer->run != NULL && layer->run->parts[0].file->mark == MARK_CHOSEN;
}

static sill_status plan_bucket(struct job *job, struct bucket *bucket, sill_error *error)
{
    for (size_t first = 0, count = 0; first < bucket->layer_count; first += size_max(count, 1)) {
        count = 0;
        while (count < MERGE_FAN_IN_MAX && first + count < bucket->layer_count &&
               is_chosen(bucket->layers[first + count])) {
            count++;
        }
        TRY(count > 0 ? job_add_merge(job, bucket, first, count, error) : SILL_OK);
    }
    return SILL_OK;
}

static sill_status plan_chosen(struct job *job, struct survey *survey, sill_error *error)
{
    sill_store *store = job->store;
    TRY(note_layers(survey, &store->cached_layers, error));
    TRY(note_layers(survey, &store->disk_layers, error));
    if (survey->count == 0 || !choose_files(survey)) {
        return SILL_OK;
    }
    for (size_t table = 0; table < store->table_count; table++) {
        const struct contents *contents = &store->tables[table]->contents;
        for (size_t i = 0; i < contents->bucket_count; i++) {
            TRY(plan_bucket(job, contents->buckets[i], error));
        }
    }
    return SILL_OK;
}

sill_status file_plan(struct job *job, sill_error *error)
{
    sill_store *store = job->store;
    if (store->file_plan_credit < store->layer_count) {
        return SILL_OK;
    }
    store->file_plan_credit = 0;
    struct survey survey = {.heap = &store->pool->work_heap};
    const sill_status status = plan_chosen(job, &survey, error);
    for (size_t i = 0; i < survey.count; i++) {
        survey.files[i]->mark = 0;
    }
    ARRAY_FREE(survey.heap, survey.files, survey.capacity);
    return status;
}
