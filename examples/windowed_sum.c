/* Adds up each shop's sales by the minute, checkpoints after every sale, and carries on from its
 * last checkpoint when it is run again.
 *
 *     windowed_sum DIR 4    stops after the fourth sale, as a crash would
 *     windowed_sum DIR      goes on from there */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sill.h>

static const struct sale {
    const char *shop;
    int64_t second;
    int64_t cents;
} sales[] = {
    {"north", 5, 300},  {"south", 20, 150}, {"north", 62, 700},  {"north", 58, 250},
    {"south", 75, 400}, {"south", 30, 999}, {"north", 130, 100},
};

static sill_error error;

static void check(sill_status status)
{
    if (status < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void print_due_panes(sill_windows *windows)
{
    sill_pane_page page = {0};
    do {
        check(sill_windows_fire(windows, 0, &page, &error));
        for (size_t i = 0; i < page.count; i++) {
            const sill_pane *pane = &page.panes[i];
            const sill_result *sum = pane->result.data;
            printf("%.*s [%" PRId64 ",%" PRId64 ") %" PRId64 "\n", (int)pane->key.size,
                   (const char *)pane->key.data, pane->start, pane->end, sum->integer);
        }
    } while (page.more);
    sill_pane_page_free(&page);
    (void)fflush(stdout); /* The next checkpoint records these panes as delivered. */
}

/* One at a time, for brevity. Batches are much faster. */
static void add_sale(sill_windows *windows, struct sale sale)
{
    const sill_value cents = {.type = SILL_VALUE_INTEGER, .integer = sale.cents};
    sill_event event = {
        .key = {sale.shop, strlen(sale.shop)},
        .input = {&cents, sizeof cents},
        .time = sale.second,
        .flags = SILL_EVENT_WATERMARK,
        .watermark = sale.second - 10, /* Wait ten seconds for stragglers. */
    };
    size_t taken;
    check(sill_windows_add(windows, &event, 1, &taken, &error));
    if (event.outcome == SILL_OUTCOME_LATE) {
        printf("%s at %" PRId64 " came too late\n", sale.shop, sale.second);
    }
    print_due_panes(windows);
}

/* A checkpoint's id is the number of sales that it holds. */
static void run(sill_store *store, sill_windows *windows, int64_t stop_after)
{
    sill_checkpoint_info last = SILL_CHECKPOINT_INFO_INIT;
    check(sill_store_find_checkpoint(store, SILL_CHECKPOINT_CURRENT, 0, &last, NULL, &error));
    printf("starting after sale %" PRId64 "\n", last.id);

    for (int64_t done = last.id; done < (int64_t)(sizeof sales / sizeof *sales);) {
        add_sale(windows, sales[done++]);
        check(sill_store_checkpoint(store, done, (sill_bytes){0}, &error));
        check(sill_store_commit(store, done, &error));
        if (done == stop_after) {
            return;
        }
    }
    check(sill_windows_advance(windows, SILL_TIME_END, &error));
    print_due_panes(windows);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: windowed_sum DIR [STOP_AFTER]\n");
        return EXIT_FAILURE;
    }
    sill_pool *pool;
    sill_store *store;
    check(sill_pool_open(NULL, &pool, &error));
    check(sill_store_open(pool, argv[1], NULL, &store, &error));

    sill_aggregate *sum;
    check(sill_measures_open(&(sill_measure){.kind = SILL_MEASURE_SUM}, 1, &sum, &error));
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = SILL_WINDOW_TUMBLING;
    options.size = 60;
    options.aggregate = sum;
    sill_windows *windows;
    check(sill_windows_open(store, "sales", &options, &windows, &error));

    run(store, windows, argc > 2 ? strtol(argv[2], NULL, 10) : 0);

    sill_windows_close(windows);
    sill_measures_close(sum);
    sill_store_close(store);
    sill_pool_close(pool);
    return EXIT_SUCCESS;
}
