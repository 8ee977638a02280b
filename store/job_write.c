#include "store/job_write.h"

#include "spill/run_cursor.h"
#include "spill/run_writer.h"
#include "store/disk_cap.h"
#include "store/sort.h"

enum {
    ENTRIES_BETWEEN_LOOKS = 256
};

struct writing {
    struct job *job;
    struct task *task;
    struct run *run;
    struct split *split; /* NULL if all that the merger gives is this thread's. */
    struct run_writer *writer;
    struct read_budget budget;
    struct merger merger;
    struct fold fold;
};

static inline sill_status write_value(struct writing *writing, bool resets, const sill_bytes *value,
                                      sill_error *error)
{
    const sill_address *address = merger_address(&writing->merger);
    struct task *task = writing->task;
    if (UNLIKELY(task->resident != NULL) &&
        (!heap_has_room(writing->job->store->heap, 0) ||
         hot_add(task->resident, address, resets, value, NULL) != SILL_OK)) {
        hot_free(task->resident); /* It was only a cache. */
        task->resident = NULL;
    }
    return run_writer_put(writing->writer, address, resets, value, error);
}

static inline sill_status write_entry(struct writing *writing, sill_error *error)
{
    struct merger *merger = &writing->merger;
    const struct task *task = writing->task;
    if (merger_is_deleted(merger)) {
        return task->bottom ? SILL_OK : write_value(writing, true, NULL, error);
    }
    const struct record *record = NULL;
    TRY(merger_first_record(merger, &record, error));
    if (is_folded(merger, record)) {
        return write_value(writing, merger->resets, &record->data, error);
    }
    if (task->folds) {
        sill_bytes value;
        TRY(fold_entry(&writing->fold, &task->combiner, merger, record, &value, error));
        return write_value(writing, merger->resets, &value, error);
    }
    run_writer_start_items(writing->writer, merger->resets);
    TRY(run_writer_add_items(writing->writer, record, error));
    while (!merger_is_at_last_record(merger)) {
        TRY(merger_next_record(merger, &record, error));
        TRY(run_writer_add_items(writing->writer, record, error));
    }
    return SILL_OK;
}

static bool is_needless(const struct writing *writing)
{
    return writing->job->store->closing ||
           (writing->job->merges && writing->task->inputs[0]->home == NULL);
}

static sill_status write_run(struct writing *writing, uint64_t expected_bytes, sill_error *error)
{
    struct merger *merger = &writing->merger;
    const struct task *task = writing->task;
    TRY(run_writer_begin(writing->writer, writing->run, task->block_bytes, expected_bytes, error));
    const struct bound start = bound_beside_group(0, false);
    TRY(merger_seek(merger, &start, error));
    for (size_t left = 0; merger->valid; left--) {
        if (left == 0) {
            if (is_needless(writing)) {
                return SILL_NOT_FOUND;
            }
            left = writing->split != NULL ? split_take_next(writing->split, ENTRIES_BETWEEN_LOOKS)
                                          : ENTRIES_BETWEEN_LOOKS;
            if (left == 0) {
                break;
            }
        }
        if (merger_address(merger)->time >= task->horizon) {
            TRY(write_entry(writing, error));
        }
        TRY(merger_next(merger, error));
    }
    return run_writer_end(writing->writer, error);
}

static sill_status write_spill(struct writing *writing, size_t first_entry, sill_error *error)
{
    struct hot *hot = writing->task->inputs[0]->hot;
    TRY(hot_sort_frozen(hot, error));
    struct hot_cursor cursor;
    TRY(merger_add(&writing->merger, hot_cursor_init_part(&cursor, hot, first_entry, hot->count),
                   error));
    return write_run(writing, hot->arena.bytes / 2, error);
}

/* It reads the runs even of layers that are in memory, which stays free to be dropped. */
static sill_status write_merge(struct writing *writing, sill_error *error)
{
    const struct task *task = writing->task;
    uint64_t bytes = 0;
    sill_status status = SILL_OK;
    for (size_t i = 0; i < task->input_count && status == SILL_OK; i++) {
        struct run *run = task->inputs[i]->run;
        bytes += run->disk_bytes;
        struct cursor *cursor = run_cursor_new(run, &writing->budget);
        if (cursor == NULL || merger_add(&writing->merger, cursor, error) != SILL_OK) {
            run_cursor_free(cursor);
            status = error_no_memory(error);
        }
    }
    if (status == SILL_OK) {
        status = write_run(writing, bytes, error);
    }
    for (size_t i = 0; i < writing->merger.count; i++) {
        run_cursor_free(writing->merger.cursors[i]);
    }
    if (task->resident != NULL) {
        hot_mark_sorted(task->resident);
    }
    return status;
}

static sill_status begin_writing(struct writing *writing, struct job *job, sill_error *error)
{
    struct heap *heap = &job->store->pool->work_heap;
    const size_t cursor_bytes = size_clamp(job->store->heap->budget_bytes / 16, 768 * KIB, MIB);
    *writing = (struct writing){.job = job,
                                .writer = run_writer_new(&job->store->files),
                                .budget = {.heap = heap, .allowed_bytes = cursor_bytes},
                                .fold = {.value = buffer_on(heap)}};
    merger_init(&writing->merger, &writing->budget);
    if (writing->writer == NULL) {
        return error_no_memory(error);
    }
    if (job->merges && disk_is_capped(job->store->pool)) {
        run_writer_set_guard(writing->writer, disk_cap_guard_merge, job->store);
    }
    return SILL_OK;
}

static void begin_task(struct writing *writing, struct task *task, struct run *run,
                       struct split *split)
{
    writing->task = task;
    writing->run = run;
    writing->split = split;
    merger_reset(&writing->merger, run->format.order, false);
}

static sill_status end_writing(struct writing *writing, sill_status status, sill_error *error)
{
    uint64_t file_bytes = 0;
    if (status == SILL_OK) {
        status = run_writer_finish(writing->writer, &file_bytes, error);
    }
    writing->job->file_bytes += file_bytes;
    run_writer_free(writing->writer);
    merger_free(&writing->merger);
    buffer_free(&writing->fold.value);
    return status;
}

sill_status job_write(struct job *job, sill_error *error)
{
    struct writing writing;
    sill_status status = begin_writing(&writing, job, error);
    for (size_t i = 0; i < job->task_count && status == SILL_OK; i++) {
        struct task *task = &job->tasks[i];
        begin_task(&writing, task, task->run, job->merges ? NULL : &task->split);
        status = job->merges ? write_merge(&writing, error) : write_spill(&writing, 0, error);
        if (status == SILL_INVALID || status == SILL_LIMIT || status == SILL_CORRUPT) {
            job->stuck = task;
        }
    }
    return end_writing(&writing, status, error);
}

sill_status job_write_tail(struct job *job, sill_error *error)
{
    struct task *task = job->large;
    job->tail = run_new(job->store->heap, &task->run->format);
    if (job->tail == NULL) {
        return error_no_memory(error);
    }
    job->tail->is_tail = true;
    struct writing writing;
    sill_status status = begin_writing(&writing, job, error);
    if (status == SILL_OK) {
        begin_task(&writing, task, job->tail, NULL);
        status = write_spill(&writing, task->output->hot->count - job->tail_count, error);
    }
    return end_writing(&writing, status, error);
}
