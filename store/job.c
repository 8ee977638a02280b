#include "store/job.h"

#include "store/job_plan.h"
#include "store/job_write.h"
#include "store/merge_plan.h"
#include "store/upkeep.h"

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
    store_reader_note_change(&store->reader, task->output->schema, bucket->number);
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
    sill_status status = job_plan(&job, options, error);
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
        store_wait_for_job(store);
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
            store_wait_for_job(store);
        }
        more = store->ended_jobs != ended;
        store_unlock(store);
    }
    file_set_reap(&store->files);
    return SILL_OK;
}
