/* Counts each visitor's clicks by session, which half an hour of silence ends.
 *
 *     session_count DIR */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sill.h>

/* Ada's click at minute 25 comes out of order, and joins two sessions into one. */
static const struct click {
    const char *visitor;
    int64_t minute;
} clicks[] = {
    {"ada", 0}, {"bob", 10}, {"ada", 50}, {"ada", 25}, {"bob", 90}, {"bob", 95}, {"ada", 200},
};

static sill_error error;

static void check(sill_status status)
{
    if (status < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void print_sessions_over_by(sill_windows *sessions, int64_t watermark)
{
    check(sill_windows_advance(sessions, watermark, &error));
    sill_pane_page page = {0};
    do {
        check(sill_windows_fire(sessions, 0, &page, &error));
        for (size_t i = 0; i < page.count; i++) {
            const sill_pane *pane = &page.panes[i];
            const sill_result *count = pane->result.data;
            printf("%.*s [%" PRId64 ",%" PRId64 ") %" PRId64 "\n", (int)pane->key.size,
                   (const char *)pane->key.data, pane->start, pane->end, count->integer);
        }
    } while (page.more);
    sill_pane_page_free(&page);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fprintf(stderr, "usage: session_count DIR\n");
        return EXIT_FAILURE;
    }
    sill_pool *pool;
    sill_store *store;
    sill_aggregate *count;
    check(sill_pool_open(NULL, &pool, &error));
    check(sill_store_open(pool, argv[1], NULL, &store, &error));
    check(sill_measures_open(&(sill_measure){.kind = SILL_MEASURE_COUNT}, 1, &count, &error));

    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = SILL_WINDOW_SESSION;
    options.gap = 30;
    options.aggregate = count;
    sill_windows *sessions;
    check(sill_windows_open(store, "visits", &options, &sessions, &error));

    for (size_t i = 0, taken; i < sizeof clicks / sizeof *clicks; i++) {
        const struct click click = clicks[i];
        sill_event event = {.key = {click.visitor, strlen(click.visitor)}, .time = click.minute};
        check(sill_windows_add(sessions, &event, 1, &taken, &error));
        print_sessions_over_by(sessions, click.minute - 45); /* No click lags further. */
    }
    print_sessions_over_by(sessions, SILL_TIME_END);

    sill_windows_close(sessions);
    sill_measures_close(count);
    sill_store_close(store);
    sill_pool_close(pool);
    return EXIT_SUCCESS;
}
