/* A recoverable operator on a plain table: it counts each user's clicks by the minute, in far less
 * memory than the counts take. docs/guide.md goes through it step by step.
 *
 *     click_counts DIR 370000    dies after that many clicks
 *     click_counts DIR           goes on from its last checkpoint */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sill.h>

enum {
    CLICKS = 600000,
    CLICKS_PER_SECOND = 2000,
    CLICKS_PER_BATCH = 250,
    CLICKS_PER_CHECKPOINT = 100000,
    MINUTE = 60
};

static sill_error error;

static sill_status check(sill_status status)
{
    if (status < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    return status;
}

/* The input. Like a log, it can be read again from any offset. */
static uint64_t user_at(int64_t offset)
{
    return (uint64_t)offset * (uint64_t)offset / 7 % 100003;
}

static int64_t minute_at(int64_t offset)
{
    return offset / CLICKS_PER_SECOND / MINUTE * MINUTE;
}

static size_t add_counts(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)context, (void)capacity;
    uint64_t counts[2];
    memcpy(&counts[0], value, size);
    memcpy(&counts[1], later.data, size);
    counts[0] += counts[1];
    memcpy(value, &counts[0], size);
    return size;
}

static sill_table *open_counts(sill_store *store)
{
    sill_combiner sum = SILL_COMBINER_INIT;
    sum.name = "sum of uint64";
    sum.combine = add_counts;
    sum.value_size = sizeof(uint64_t);
    sum.flags = SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS;

    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = MINUTE;
    options.rule = SILL_RULE_COMBINE;
    options.combiner = &sum;
    sill_table *counts;
    check(sill_table_open(store, "counts", &options, &counts, &error));
    return counts;
}

static void count_batch(sill_table *counts, int64_t offset)
{
    static const uint64_t one = 1;
    uint64_t users[CLICKS_PER_BATCH];
    sill_op ops[CLICKS_PER_BATCH];
    for (int i = 0; i < CLICKS_PER_BATCH; i++) {
        users[i] = user_at(offset + i);
        ops[i] = (sill_op){
            .kind = SILL_OP_MERGE,
            .address = {.key = {&users[i], sizeof users[i]}, .time = minute_at(offset + i)},
            .value = {&one, sizeof one},
        };
    }
    check(sill_table_apply(counts, ops, CLICKS_PER_BATCH, NULL, &error));
}

static void close_minute(sill_table *counts, int64_t minute)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.time_first = scan.range.time_last = minute;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    uint64_t users = 0;
    uint64_t clicks = 0;
    do {
        check(sill_table_scan(counts, &scan, &bookmark, &page, &error));
        for (size_t i = 0; i < page.count; i++) {
            uint64_t count;
            memcpy(&count, page.rows[i].value.data, sizeof count);
            clicks += count;
        }
        users += page.count;
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);

    printf("minute %" PRId64 ": %" PRIu64 " clicks by %" PRIu64 " users\n", minute / MINUTE, clicks,
           users);
    check(sill_table_purge(counts, minute + MINUTE, &error));
}

static void save(sill_store *store, int64_t offset)
{
    (void)fflush(stdout); /* What was printed before a checkpoint is never printed again. */
    const int64_t id = offset / CLICKS_PER_CHECKPOINT;
    check(sill_store_checkpoint(store, id, (sill_bytes){&offset, sizeof offset}, &error));
    check(sill_store_commit(store, id, &error));
}

static int64_t saved_offset(sill_store *store)
{
    int64_t offset = 0;
    sill_buffer metadata = {0};
    const sill_status found =
        sill_store_find_checkpoint(store, SILL_CHECKPOINT_CURRENT, 0, NULL, &metadata, &error);
    if (check(found) == SILL_OK) {
        memcpy(&offset, metadata.data, sizeof offset);
    }
    sill_buffer_free(&metadata);
    return offset;
}

static void run(sill_store *store, int64_t dying_offset)
{
    sill_table *counts = open_counts(store);
    int64_t offset = saved_offset(store);
    printf("starting at click %" PRId64 "\n", offset);
    while (offset < CLICKS) {
        count_batch(counts, offset);
        offset += CLICKS_PER_BATCH;
        if (minute_at(offset) != minute_at(offset - 1)) {
            close_minute(counts, minute_at(offset - 1));
        }
        if (offset % CLICKS_PER_CHECKPOINT == 0) {
            save(store, offset);
        }
        if (offset >= dying_offset) {
            (void)fflush(stdout);
            _Exit(EXIT_SUCCESS);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: click_counts DIR [DIE_AFTER]\n");
        return EXIT_FAILURE;
    }
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = 1 << 20;
    sill_pool *pool;
    sill_store *store;
    check(sill_pool_open(&options, &pool, &error));
    check(sill_store_open(pool, argv[1], NULL, &store, &error));

    run(store, argc > 2 ? strtol(argv[2], NULL, 10) : INT64_MAX);

    sill_store_close(store);
    sill_pool_close(pool);
    return EXIT_SUCCESS;
}
