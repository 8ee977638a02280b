/* The fragments of C that pages and headers show, each among what it needs in order to run.
 * check_pages.py keeps the two the same. Fragments ignore statuses, so their results are checked.
 */
#include <stdarg.h>
#include <stdio.h>

#include "support/support.h"

static sill_pool *pool;
static sill_store *store;
static sill_aggregate *aggregate;
static sill_windows *windows;
static sill_pane_page panes;
static sill_error error;
static char printed[256];

__attribute__((format(printf, 1, 2))) static void print(const char *format, ...)
{
    const size_t used = strlen(printed);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(printed + used, sizeof printed - used, format, arguments);
    va_end(arguments);
}

/* So that what a fragment prints can be checked. */
#undef printf
#define printf print

static void set_up(void)
{
    OK(sill_pool_open(NULL, &pool, &test_error));
    OK(sill_store_open(pool, test_directory(), NULL, &store, &test_error));
    aggregate = NULL;
    windows = NULL;
    printed[0] = '\0';
}

static void tear_down(void)
{
    sill_pane_page_free(&panes);
    sill_windows_close(windows);
    sill_measures_close(aggregate);
    sill_store_close(store);
    sill_pool_close(pool);
}

static void open_windows(sill_window_kind kind, int64_t size, sill_measure_kind measure)
{
    OK(sill_measures_open(&(sill_measure){.kind = measure}, 1, &aggregate, &test_error));
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = kind;
    options.size = size;
    options.aggregate = aggregate;
    OK(sill_windows_open(store, "windows", &options, &windows, &test_error));
}

static void add(sill_event event)
{
    size_t taken;
    OK(sill_windows_add(windows, &event, 1, &taken, &test_error));
}

static void deliver(const sill_pane *first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const sill_result *events = first[i].result.data;
        print("[%" PRId64 ",%" PRId64 ")=%" PRId64 " ", first[i].start, first[i].end,
              events->integer);
    }
}

START_TEST(the_readme)
{
    tear_down(); /* It opens its own. */
    const char *directory = test_directory();
    sill_table *plans;

    sill_pool_open(NULL, &pool, &error);
    sill_store_open(pool, directory, NULL, &store, &error);
    sill_table_open(store, "plans", &(sill_table_options)SILL_TABLE_OPTIONS_INIT, &plans, &error);
    sill_table_put(plans, &(sill_address){.key = {"ann", 3}}, (sill_bytes){"free", 4}, &error);
    sill_store_checkpoint(store, 1, (sill_bytes){0}, &error); /* Now it survives a crash. */

    sill_store_close(store);
    OK(sill_store_open(pool, directory, NULL, &store, &test_error));
    OK(sill_table_open(store, "plans", NULL, &plans, &test_error));
    sill_buffer plan = {0};
    OK(sill_table_get(plans, &(sill_address){.key = text("ann")}, &plan, &test_error));
    print("%.*s", (int)plan.size, (const char *)plan.data);
    sill_buffer_free(&plan);
    ck_assert_str_eq(printed, "free");
}
END_TEST

START_TEST(adding_and_firing)
{
    open_windows(SILL_WINDOW_TUMBLING, 10, SILL_MEASURE_COUNT);
    sill_event events[] = {
        {.time = 1},
        {.time = 2, .flags = SILL_EVENT_WATERMARK, .watermark = 10},
        {.time = 15, .flags = SILL_EVENT_WATERMARK, .watermark = 20},
    };
    const size_t count = sizeof events / sizeof *events;
    sill_pane_page page = {0};

    sill_status status = SILL_OK;
    for (size_t done = 0, taken; status == SILL_OK && done < count; done += taken) {
        status = sill_windows_add(windows, events + done, count - done, &taken, &error);
        for (bool more = true; status == SILL_OK && more; more = page.more) {
            status = sill_windows_fire(windows, 0, &page, &error);
            deliver(page.panes, page.count);
        }
    }

    sill_pane_page_free(&page);
    ck_assert_str_eq(printed, "[0,10)=2 [10,20)=1 ");
}
END_TEST

START_TEST(given_windows)
{
    open_windows(SILL_WINDOW_GIVEN, 0, SILL_MEASURE_COUNT);
    enum {
        saturday = 0,
        sunday = 24,
        monday = 47,
        tuesday = 71
    };
    sill_event event = {.time = sunday + 12};

    const sill_window two_days[] = {{saturday, monday}, {sunday, tuesday}}; /* Local midnights. */
    event.windows = two_days;
    event.window_count = 2;

    add(event);
    OK(sill_windows_advance(windows, SILL_TIME_END, &test_error));
    do {
        OK(sill_windows_fire(windows, 0, &panes, &test_error));
        deliver(panes.panes, panes.count);
    } while (panes.more);
    ck_assert_str_eq(printed, "[0,47)=1 [24,71)=1 ");
}
END_TEST

START_TEST(reading_hitters)
{
    open_windows(SILL_WINDOW_GLOBAL, 0, SILL_MEASURE_TOP);
    const char *const airports[] = {"ORD", "ATL", "ATL"};
    for (size_t i = 0; i < sizeof airports / sizeof *airports; i++) {
        const sill_value airport = {.type = SILL_VALUE_BYTES, .size = 3, .data = airports[i]};
        add((sill_event){.input = {&airport, sizeof airport}});
    }
    OK(sill_windows_advance(windows, SILL_TIME_END, &test_error));
    OK(sill_windows_fire(windows, 0, &panes, &test_error));
    ck_assert_uint_eq(panes.count, 1);
    const sill_pane *pane = panes.panes;

    const sill_result *top = pane->result.data;
    const sill_hitter *hitters = sill_result_data(pane->result, top);
    for (uint32_t i = 0; i < top->size; i++) {
        const sill_result *name = &hitters[i].value;
        const char *letters = sill_result_data(pane->result, name);
        printf("%.*s %" PRIu64 "\n", (int)name->size, letters, hitters[i].count);
    }

    ck_assert_str_eq(printed, "ATL 2\nORD 1\n");
}
END_TEST

START_TEST(a_map)
{
    const sill_bytes user_id = text("ann");
    const sill_bytes product = text("pears");
    const sill_bytes quantity = text("3");
    sill_buffer buffer = {0};

    sill_collection_options options = SILL_COLLECTION_OPTIONS_INIT;
    options.kind = SILL_COLLECTION_MAP;
    sill_collection *carts;
    sill_collection_open(store, "carts", &options, &carts, &error);

    const sill_scope user = {.key = user_id};
    sill_collection_put(carts, &user, &(sill_item){.key = product, .value = quantity}, &error);
    sill_collection_get(carts, &user, &(sill_item){.key = product}, &buffer, &error);

    print("%.*s", (int)buffer.size, (const char *)buffer.data);
    sill_buffer_free(&buffer);
    sill_collection_close(carts);
    ck_assert_str_eq(printed, "3");
}
END_TEST

static void handle(const sill_timer *first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        print("%.*s@%" PRId64 " ", (int)first[i].key.size, (const char *)first[i].key.data,
              first[i].time);
    }
}

START_TEST(a_timeout)
{
    const sill_bytes user = text("ann");
    const int64_t event_time = 5;
    const int64_t watermark = 100;
    sill_timer_page page = {0};

    sill_timers *timers;
    sill_timers_open(store, "timeouts", NULL, &timers, &error);

    const sill_timer timeout = {.key = user, .time = event_time + 30};
    sill_timers_set(timers, &timeout, &error); /* Replaces the user's earlier timeout. */

    do {
        sill_timers_fire(timers, SILL_CLOCK_EVENT, watermark, 0, &page, &error);
        handle(page.timers, page.count);
    } while (page.count > 0);

    sill_timer_page_free(&page);
    sill_timers_close(timers);
    ck_assert_str_eq(printed, "ann@35 ");
}
END_TEST

START_TEST(a_batch_of_timers)
{
    sill_timers *timers;
    OK(sill_timers_open(store, "timers", NULL, &timers, &test_error));
    sill_timer_op ops[] = {
        {.timer = {.key = text("bob"), .time = 11}},
        {.timer = {.key = text("ann"), .time = 10}},
    };
    const size_t count = sizeof ops / sizeof *ops;
    const int64_t watermark = 10;
    sill_timer_page page = {0};

    sill_timers_apply(timers, ops, count, &error);
    do {
        sill_timers_fire(timers, SILL_CLOCK_EVENT, watermark, 0, &page, &error);
        handle(page.timers, page.count);
    } while (page.count > 0);

    sill_timer_page_free(&page);
    sill_timers_close(timers);
    ck_assert_str_eq(printed, "ann@10 ");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("docs");
    TCase *snippets = test_case(suite, "snippets");
    tcase_add_checked_fixture(snippets, set_up, tear_down);
    tcase_add_test(snippets, the_readme);
    tcase_add_test(snippets, adding_and_firing);
    tcase_add_test(snippets, given_windows);
    tcase_add_test(snippets, reading_hitters);
    tcase_add_test(snippets, a_map);
    tcase_add_test(snippets, a_timeout);
    tcase_add_test(snippets, a_batch_of_timers);
    return suite;
}
