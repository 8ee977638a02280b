#include "store/job_write.h"

#include "spill/run_cursor.h"
#include "spill/run_writer.h"
#include "store/disk_cap.h"
#include "store/sort.h"

enum {
    ENTRIES_BETWEEN_LOOKS = 1024
};
#define CURSOR_BYTES_MAX MIB

struct writing {
    struct job *job;
    struct task *task;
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
    TRY(run_writer_begin(writing->writer, task->run, task->block_bytes, expected_bytes, error));
    const struct bound start = bound_beside_group(0, false);
    TRY(merger_seek(merger, &start, error));
    for (size_t count = 0; merger->valid; count++) {
        if (count % ENTRIES_BETWEEN_LOOKS == 0 && is_needless(writing)) {
            return SILL_NOT_FOUND;
        }
        if (merger_address(merger)->time >= task->horizon) {
            TRY(write_entry(writing, error));
        }
        TRY(merger_next(merger, error));
    }
    return run_writer_end(writing->writer, error);
}

static sill_status write_spill(struct writing *writing, sill_error *error)
{
    struct hot *hot = writing->task->inputs[0]->hot;
    TRY(hot_sort_frozen(hot, error));
    struct hot_cursor cursor;
    TRY(merger_add(&writing->merger, hot_cursor_init(&cursor, hot, 0), error));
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

sill_status job_write(struct job *job, sill_error *error)
{
    struct heap *heap = &job->store->pool->work_heap;
    struct writing writing = {.job = job,
                              .writer = run_writer_new(&job->store->files),
                              .budget = {.heap = heap, .allowed_bytes = CURSOR_BYTES_MAX},
                              .fold = {.value = buffer_on(heap)}};
    merger_init(&writing.merger, &writing.budget);
    sill_status status = writing.writer != NULL ? SILL_OK : error_no_memory(error);
    if (status == SILL_OK && job->merges && disk_is_capped(job->store->pool)) {
        run_writer_set_guard(writing.writer, disk_cap_guard_merge, job->store);
    }
    for (size_t i = 0; i < job->task_count && status == SILL_OK; i++) {
        writing.task = &job->tasks[i];
        merger_reset(&writing.merger, writing.task->run->format.order, false);
        status = job->merges ? write_merge(&writing, error) : write_spill(&writing, error);
        if (status == SILL_INVALID || status == SILL_LIMIT || status == SILL_CORRUPT) {
            job->stuck = writing.task;
        }
    }
    if (status == SILL_OK) {
        status = run_writer_finish(writing.writer, &job->file_bytes, error);
    }
    run_writer_free(writing.writer);
    merger_free(&writing.merger);
    buffer_free(&writing.fold.value);
    return status;
}
