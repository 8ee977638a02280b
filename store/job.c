#include "store/job.h"

#include <stdlib.h>

#include "store/job_write.h"
#include "store/merge_plan.h"
#include "store/upkeep.h"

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

static sill_status plan(struct job *job, unsigned options, sill_error *error)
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

static void install_spill(sill_store *store, struct task *task)
{
    task->output->run = task->run;
    task->run = NULL;
    layer_update(task->output);
    store->stats.spills++;
    const struct bucket *bucket = task->output->home;
    if (bucket != NULL && merge_plan_is_behind(store, bucket)) {
        store->caller_must_work = true;
    }
}

static void install_merge(sill_store *store, struct task *task)
{
    struct bucket *bucket = task->inputs[0]->home;
    if (bucket == NULL) {
        return;
    }
    size_t first = 0;
    while (bucket->layers[first] != task->inputs[0]) {
        first++;
    }
    for (size_t i = 0; i < task->input_count; i++) {
        task->inputs[i]->home = NULL;
        layer_release(task->inputs[i]);
    }
    ARRAY_REMOVE(bucket->layers, bucket->layer_count, first, task->input_count);
    store->stats.merges++;
    bucket_note_change(store, bucket);
    struct layer *output = task->output;
    if (task->run->entries > 0) {
        output->run = task->run;
        output->hot = task->resident;
        output->home = bucket;
        task->run = NULL;
        task->resident = NULL;
        layer_update(output);
        ARRAY_INSERT(bucket->layers, bucket->layer_count, first, layer_retain(output));
        upkeep_after_merge(output->schema->owner, bucket);
    } else if (bucket_is_empty(bucket)) {
        contents_remove_bucket(store, &output->schema->owner->contents, bucket);
    }
}

static void free_task(const struct job *job, struct task *task)
{
    if (task->folds) {
        task->output->schema->owner->combiner_jobs--;
    }
    for (size_t i = 0; i < task->input_count; i++) {
        struct layer *layer = task->inputs[i];
        layer->busy = false;
        layer->stuck = task == job->stuck;
        if (layer->home != NULL) {
            bucket_note_change(job->store, layer->home);
        }
        if (layer->run == NULL) {
            layer_update(layer);
        }
        layer_release(layer);
    }
    layer_release(task->output);
    ARRAY_FREE(&job->store->pool->work_heap, task->inputs, task->input_count);
    run_free(task->run);

    hot_free(task->resident);
}

/* `outcome` is SILL_NOT_FOUND if there was no task, or if the job was given up as needless. */
static void conclude(struct job *job, sill_status outcome)
{
    sill_store *store = job->store;
    for (size_t i = 0; i < job->task_count && outcome == SILL_OK; i++) {
        (job->merges ? install_merge : install_spill)(store, &job->tasks[i]);
    }
    for (size_t i = 0; i < job->task_count; i++) {
        free_task(job, &job->tasks[i]);
    }
    ARRAY_FREE(&store->pool->work_heap, job->tasks, job->task_capacity);
    store->released_runs |= job->task_count > 0;
    if (outcome == SILL_OK) {
        *(job->merges ? &store->stats.merged_bytes : &store->stats.spilled_bytes) +=
            job->file_bytes;
    }
    if (outcome != SILL_NOT_FOUND) {
        store->merge_failed = job->merges && outcome != SILL_OK && job->stuck == NULL;
        if (!job->merges) {
            store->member.spill_failed = outcome != SILL_OK;
        }
    }
    if (job->task_count > 0 && (outcome >= 0 || job->stuck != NULL)) {
        store_schedule(store);
    }
}

/* Under the lock, once a thread has written its share. */
static sill_status leave(struct job *job, sill_status status, sill_error *error)
{
    sill_store *store = job->store;
    job->outcome = job->outcome < 0 || status == SILL_OK ? job->outcome : status;
    if (--job->threads > 0) {
        store_schedule(store);
        return status < 0 ? status : SILL_OK;
    }
    if (job->outcome == SILL_OK && job->tail != NULL) {
        status = job->outcome = run_join(job->large->run, job->tail, error);
    }
    run_free(job->tail);
    list_remove(&job->link);
    store->running_jobs--;
    store->ended_jobs++;
    store->file_plan_credit += FILE_PLAN_CREDIT_PER_JOB;
    pthread_cond_broadcast(&store->job_ended);
    conclude(job, job->outcome);
    heap_free(&store->pool->work_heap, job, sizeof *job);
    return status < 0 ? status : SILL_OK;
}

static void offer_if_large(struct job *job)
{
    list_init(&job->link);
    for (size_t i = 0; i < job->task_count && !job->merges; i++) {
        const size_t bytes = job->tasks[i].output->charge.bytes;
        if (bytes >= 2 * SPLIT_BYTES_MIN && 2 * bytes > job->input_bytes) {
            job->large = &job->tasks[i];
            list_move_last(&job->store->large_spills, &job->link);
        }
    }
}

/* Under the lock. Gives SILL_NOT_FOUND if there is nothing to do. */
static sill_status start(sill_store *store, unsigned options, struct job **started,
                         sill_error *error)
{
    struct job job = {.store = store, .threads = 1};
    sill_status status = plan(&job, options, error);
    if (status == SILL_OK && job.task_count == 0) {
        status = SILL_NOT_FOUND;
    } else if (status == SILL_OK) {
        *started = heap_alloc(&store->pool->work_heap, sizeof job);
        status = *started != NULL ? SILL_OK : error_no_memory(error);
    }
    if (status != SILL_OK) {
        conclude(&job, status);
        return status;
    }
    **started = job;
    store->running_jobs++;
    offer_if_large(*started);
    return SILL_OK;
}

sill_status job_run(sill_store *store, unsigned options, sill_error *error)
{
    struct job *job = NULL;
    pool_take_job_slot(store->pool);
    store_lock(store);
    sill_status status = start(store, options, &job, error);
    if (status == SILL_OK) {
        store_unlock(store);
        status = job_write(job, error);
        store_lock(store);
        status = leave(job, status, error);
    }
    store_unlock(store);
    pool_return_job_slot(store->pool);
    return status;
}

/* Under the lock. False if it has a helper already, or too little is left. */
static bool join(struct job *job)
{
    if (job->tail_count > 0) {
        return false;
    }
    const struct layer *layer = job->large->output;
    const size_t least = layer->hot->count * SPLIT_BYTES_MIN / layer->charge.bytes + 1;
    job->tail_count = split_take_last(&job->large->split, least);
    job->threads += job->tail_count > 0;
    return job->tail_count > 0;
}

sill_status job_help(sill_store *store, sill_error *error)
{
    pool_take_job_slot(store->pool);
    store_lock(store);
    const uint64_t ended = store->ended_jobs;
    sill_status status = list_is_empty(&store->large_spills) ? SILL_NOT_FOUND : SILL_OK;
    struct job *job =
        status == SILL_OK ? CONTAINER_OF(store->large_spills.next, struct job, link) : NULL;
    if (job != NULL && join(job)) {
        store_unlock(store);
        status = job_write_tail(job, error);
        store_lock(store);
        status = leave(job, status, error);
    }
    pool_return_job_slot(store->pool);
    while (status == SILL_OK && store->ended_jobs == ended) {
        pthread_cond_wait(&store->job_ended, &store->mutex);
    }
    store_unlock(store);
    return status;
}

sill_status jobs_drain(sill_store *store, unsigned options, sill_error *error)
{
    for (bool more = true; more;) {
        store_lock(store);
        const uint64_t ended = store->ended_jobs;
        store_unlock(store);
        TRY(job_run(store, options, error));
        store_lock(store);
        while (store->running_jobs > 0 && store->ended_jobs == ended &&
               ((options & JOB_MERGE) != 0 || !list_is_empty(&store->frozen_layers))) {
            pthread_cond_wait(&store->job_ended, &store->mutex);
        }
        more = store->ended_jobs != ended;
        store_unlock(store);
    }
    file_set_reap(&store->files);
    return SILL_OK;
}
