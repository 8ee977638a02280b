#include "store/job_plan.h"

#include <stdlib.h>

#include "store/merge_plan.h"

static sill_status add_task(struct job *job, struct layer **inputs, size_t count,
                            struct task **added, sill_error *error)
{
    sill_store *store = job->store;
    struct heap *heap = &store->pool->work_heap;
    if (!ARRAY_RESERVE(heap, job->tasks, job->task_capacity, job->task_count + 1)) {
        return error_no_memory(error);
    }
    struct task *task = &job->tasks[job->task_count++];
    const struct run_format format = schema_run_format(inputs[0]->schema, inputs[0]->bucket_number);
    *task = (struct task){.horizon = INT64_MIN,
                          .block_bytes = schema_block_bytes(inputs[0]->schema),
                          .run = run_new(store->heap, &format)};
    task->inputs = task->run != NULL ? heap_alloc(heap, count * ARRAY_ITEM_SIZE(inputs)) : NULL;
    if (task->inputs == NULL) {
        return error_no_memory(error);
    }
    for (; task->input_count < count; task->input_count++) {
        task->inputs[task->input_count] = layer_retain(inputs[task->input_count]);
        inputs[task->input_count]->busy = true;
    }
    *added = task;
    return SILL_OK;
}

/* Neighbouring buckets of one table then share files, and those die at about the same time. */
static int by_table_and_time(const void *a, const void *b)
{
    const struct layer *left = ((const struct task *)a)->output;
    const struct layer *right = ((const struct task *)b)->output;
    return left->schema->name_hash != right->schema->name_hash
               ? COMPARE(left->schema->name_hash, right->schema->name_hash)
               : COMPARE(left->bucket_number, right->bucket_number);
}

static sill_status plan_spills(struct job *job, sill_error *error)
{
    LIST_EACH (link, &job->store->frozen_layers) {
        struct layer *layer = CONTAINER_OF(link, struct layer, link);
        if (!layer->busy && job->input_bytes < job->store->pool->limit_bytes / 4) {
            job->input_bytes += layer->charge.bytes;
            struct task *task = NULL;
            TRY(add_task(job, &layer, 1, &task, error));
            task->output = layer_retain(layer);
            task->bottom = layer->bottom;
            split_init(&task->split, layer->hot->count);
            store_charge(job->store, &layer->charge, MEMORY_WRITING, layer->charge.bytes);
        }
    }
    if (job->task_count > 1) {
        qsort(job->tasks, job->task_count, sizeof *job->tasks, by_table_and_time);
    }
    return SILL_OK;
}

/* So that merging the runs of many checkpoints does not make hot state cold. */
static struct hot *make_resident(struct job *job, const struct task *task)
{
    const sill_store *store = job->store;
    const struct schema *schema = task->output->schema;
    size_t bytes = 0;
    size_t count = 0;
    for (size_t i = 0; i < task->input_count; i++) {
        if (task->inputs[i]->hot == NULL) {
            return NULL;
        }
        bytes += hot_bytes_to_spill(task->inputs[i]->hot);
        count = size_max(count, task->inputs[i]->hot->count);
    }
    if (heap_pressure(store->heap) + job->resident_bytes + bytes > store->pool->spill_at_bytes ||
        (schema->rule != SILL_RULE_REPLACE && !task->folds)) {
        return NULL;
    }
    job->resident_bytes += bytes;
    return hot_new(store->heap, schema->order, false, store->seed, count);
}

sill_status job_add_merge(struct job *job, struct bucket *bucket, size_t first, size_t count,
                          sill_error *error)
{
    struct schema *schema = bucket->layers[first]->schema;
    struct task *task = NULL;
    TRY(add_task(job, bucket->layers + first, count, &task, error));
    task->output = layer_new(job->store, schema, bucket->number);
    if (task->output == NULL) {
        return error_no_memory(error);
    }
    task->bottom = first == 0;
    task->horizon = schema->owner->contents.horizon;
    const sill_combiner *combiner = schema_combiner(schema);
    task->folds = combiner != NULL && (combiner->flags & SILL_COMBINER_THREAD_SAFE) != 0;
    if (task->folds) {
        task->combiner = *combiner;
        task->combiner.name = schema->combiner_name;
        schema->owner->combiner_jobs++;
    }
    task->resident = make_resident(job, task);
    for (size_t i = 0; i < count; i++) {
        job->input_bytes += task->inputs[i]->run->disk_bytes;
    }
    return SILL_OK;
}

static void unstick_layers(sill_store *store, struct list *layers)
{
    LIST_EACH (link, layers) {
        struct layer *layer = CONTAINER_OF(link, struct layer, link);
        if (layer->stuck && layer->home != NULL) {
            layer->stuck = false;
            bucket_note_change(store, layer->home);
        }
    }
}

sill_status job_plan(struct job *job, unsigned options, sill_error *error)
{
    sill_store *store = job->store;
    const bool retries = (options & JOB_RETRY) != 0;
    if (store->closing || store_is_read_only(store)) {
        return SILL_OK;
    }
    if ((options & JOB_SPILL) != 0 && (retries || !store->member.spill_failed)) {
        TRY(plan_spills(job, error));
    }
    if (job->task_count == 0 && (options & JOB_MERGE) != 0 && (retries || !store->merge_failed)) {
        job->merges = true;
        if (retries) {
            store->file_plan_credit += store->layer_count;
            unstick_layers(store, &store->cached_layers);
            unstick_layers(store, &store->disk_layers);
        }
        TRY(merge_plan(job, error));
    }
    return SILL_OK;
}
