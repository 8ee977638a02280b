/* Sums 50,000 keys by the window in 1 MiB of memory, stops half way, goes on from its checkpoint,
 * and checks every result. It fails unless the state really spilled, so it also serves to try out
 * an installed Sill.
 *
 *     spill_and_restore NEW_DIR */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <sill.h>

/* Event n has the time n, the value n and the key n % KEYS. */
enum {
    KEYS = 50000,
    WINDOW = 2 * KEYS,
    EVENTS = 2 * WINDOW,
    BATCH = 250,
    CHECKPOINT_AT = KEYS + KEYS / 2,
    STOP_AT = CHECKPOINT_AT + 10000
};

struct job {
    sill_store *store;
    sill_windows *windows;
    int64_t offset; /* Of the next event. */
    int64_t results;
};

static sill_error error;

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        (void)fprintf(stderr, "%s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void check(sill_status status)
{
    require(status >= 0, error.message);
}

/* A checkpoint's id is the number of events that it holds. */
static struct job start(sill_pool *pool, const char *directory, const sill_aggregate *sum)
{
    struct job job = {0};
    check(sill_store_open(pool, directory, NULL, &job.store, &error));
    sill_checkpoint_info last = SILL_CHECKPOINT_INFO_INIT;
    check(sill_store_find_checkpoint(job.store, SILL_CHECKPOINT_CURRENT, 0, &last, NULL, &error));
    job.offset = last.id;

    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = SILL_WINDOW_TUMBLING;
    options.size = WINDOW;
    options.aggregate = sum;
    check(sill_windows_open(job.store, "sums", &options, &job.windows, &error));
    return job;
}

static void stop(struct job *job)
{
    sill_windows_close(job->windows);
    sill_store_close(job->store);
}

/* Results come by window and then by key, so each one is known beforehand. */
static void check_results(struct job *job)
{
    sill_pane_page page = {0};
    do {
        check(sill_windows_fire(job->windows, 0, &page, &error));
        for (size_t i = 0; i < page.count; i++, job->results++) {
            const int64_t first_event = job->results / KEYS * WINDOW + job->results % KEYS;
            const sill_result *sum = page.panes[i].result.data;
            require(sum->integer == first_event + (first_event + KEYS), "a sum is wrong");
        }
    } while (page.more);
    sill_pane_page_free(&page);
}

static void add_batch(struct job *job)
{
    uint8_t keys[BATCH][2];
    sill_value values[BATCH];
    sill_event events[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        const int64_t n = job->offset++;
        keys[i][0] = (uint8_t)(n % KEYS >> 8); /* The high byte first, so that keys sort. */
        keys[i][1] = (uint8_t)(n % KEYS);
        values[i] = (sill_value){.type = SILL_VALUE_INTEGER, .integer = n};
        events[i] = (sill_event){
            .key = {keys[i], sizeof keys[i]},
            .input = {&values[i], sizeof values[i]},
            .time = n,
            .flags = SILL_EVENT_WATERMARK,
            .watermark = n + 1,
        };
    }
    for (size_t done = 0, taken; done < BATCH; done += taken) {
        check(sill_windows_add(job->windows, events + done, BATCH - done, &taken, &error));
        check_results(job);
    }
}

static void run_until(struct job *job, int64_t offset)
{
    while (job->offset < offset) {
        add_batch(job);
    }
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: spill_and_restore NEW_DIR");
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = 1 << 20;
    sill_pool *pool;
    check(sill_pool_open(&options, &pool, &error));
    sill_aggregate *sum;
    check(sill_measures_open(&(sill_measure){.kind = SILL_MEASURE_SUM}, 1, &sum, &error));

    struct job job = start(pool, argv[1], sum);
    require(job.offset == 0, "that directory has been used before");
    run_until(&job, CHECKPOINT_AT);
    /* Checkpoints write spills too, so ask before the first. */
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    check(sill_store_get_stats(job.store, &stats, &error));
    require(stats.spills > 0, "nothing spilled");
    (void)fprintf(stderr, "spilled %" PRIu64 " bytes for lack of room\n", stats.spilled_bytes);
    check(sill_store_checkpoint(job.store, job.offset, (sill_bytes){0}, &error));
    run_until(&job, STOP_AT);
    stop(&job); /* Like a crash, this loses all that came after the checkpoint. */
    printf("stopped at event %" PRId64 "\n", job.offset);

    job = start(pool, argv[1], sum);
    require(job.offset == CHECKPOINT_AT, "the checkpoint was not restored");
    printf("restored at event %" PRId64 "\n", job.offset);
    run_until(&job, EVENTS);
    stop(&job);
    require(job.results == (int64_t)EVENTS / WINDOW * KEYS, "sums are missing");
    printf("all %" PRId64 " sums are right\n", job.results);

    sill_measures_close(sum);
    sill_pool_close(pool);
    return EXIT_SUCCESS;
}
