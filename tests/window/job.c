#include "job.h"

static size_t concatenate(void *context, void *accumulator, size_t size, size_t capacity,
                          sill_bytes later)
{
    (void)context;
    if (later.size > 0 && size + later.size <= capacity) {
        memcpy((char *)accumulator + size, later.data, later.size);
    }
    return size + later.size;
}

static size_t concatenate_input(void *context, void *accumulator, size_t size, size_t capacity,
                                sill_bytes input, int64_t time)
{
    (void)time;
    return concatenate(context, accumulator, size, capacity, input);
}

const sill_aggregate concatenation = {
    .struct_size = sizeof(sill_aggregate),
    .name = "concatenation",
    .add = concatenate_input,
    .merge = concatenate,
};

static void open_store(struct job *job)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = job->group_count;
    OK(sill_store_open(job->pool, job->directory, &options, &job->store, &test_error));
    OK(sill_windows_open(job->store, "job", &job->options, &job->windows, &test_error));
}

static void close_store(struct job *job)
{
    sill_windows_close(job->windows);
    sill_store_close(job->store);
}

void job_start(struct job *job)
{
    const sill_measure measures[] = {{.kind = SILL_MEASURE_COUNT}, {.kind = SILL_MEASURE_SUM}};
    OK(sill_measures_open(measures, 2, &job->count_and_sum, &test_error));
    job->options.struct_size = sizeof job->options;
    if (job->options.aggregate == NULL) {
        job->options.aggregate = job->count_and_sum;
    }
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = job->memory_bytes;
    options.flags = job->pool_flags;
    OK(sill_pool_open(&options, &job->pool, &test_error));
    job->directory = test_directory();
    open_store(job);
}

void job_end(struct job *job)
{
    close_store(job);
    sill_pool_close(job->pool);
    sill_measures_close(job->count_and_sum);
    sill_pane_page_free(&job->page);
    *job = (struct job){0};
}

void job_checkpoint(struct job *job)
{
    OK(sill_store_checkpoint(job->store, ++job->checkpoint_id, text(""), &test_error));
    OK(sill_store_commit(job->store, job->checkpoint_id, &test_error));
}

void job_crash(struct job *job)
{
    close_store(job);
    open_store(job);
}

void job_add(struct job *job, sill_event *events, size_t count)
{
    size_t taken;
    OK(sill_windows_add(job->windows, events, count, &taken, &test_error));
    REQUIRE(taken == count, "%zu of %zu events were taken", taken, count);
}

static uint64_t fire_all(struct job *job)
{
    uint64_t panes = 0;
    do {
        OK(sill_windows_fire(job->windows, 0, &job->page, &test_error));
        panes += job->page.count;
    } while (job->page.more);
    return panes;
}

uint64_t job_feed(struct job *job, sill_event *events, size_t count)
{
    uint64_t panes = 0;
    for (size_t done = 0, taken; done < count; done += taken) {
        OK(sill_windows_add(job->windows, events + done, count - done, &taken, &test_error));
        panes += fire_all(job);
    }
    return panes;
}

uint64_t job_advance(struct job *job, int64_t watermark)
{
    OK(sill_windows_advance(job->windows, watermark, &test_error));
    return fire_all(job);
}

bool job_is_firing(struct job *job)
{
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(job->windows, &info, &test_error));
    return info.firing;
}

sill_store_stats job_stats(struct job *job)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    OK(sill_store_get_stats(job->store, &stats, &test_error));
    return stats;
}

uint64_t job_committed_disk_bytes(struct job *job)
{
    job_checkpoint(job);
    OK(sill_store_settle(job->store, &test_error));
    return job_stats(job).disk_bytes;
}

void job_check_memory(struct job *job)
{
    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    OK(sill_pool_get_stats(job->pool, &stats, &test_error));
    ck_assert_uint_le(stats.memory_bytes_peak, job->memory_bytes + 8 * MIB);
}

uint64_t job_entries(struct job *job, const char *table_name)
{
    sill_table *table;
    OK(sill_table_open(job->store, table_name, NULL, &table, &test_error));
    const sill_scan scan = SILL_SCAN_INIT;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    uint64_t entries = 0;
    do {
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        entries += page.count;
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return entries;
}

uint64_t job_all_entries(struct job *job)
{
    uint64_t entries = 0;
    sill_table *table;
    for (size_t i = 0; sill_store_table_at(job->store, i, &table, &test_error) == SILL_OK; i++) {
        sill_table_info info = SILL_TABLE_INFO_INIT;
        OK(sill_table_get_info(table, &info, &test_error));
        entries += job_entries(job, info.name);
    }
    return entries;
}
